(kernel all-write-one ((a (ptr i32)) (b (ptr i32)) (links (ptr int)))
  (set! (at a 5) (local_id.x i32)))                                   ; @all-write-one: race

;; The reader runs first here, and last in the next kernel.
(kernel reads-ahead ((a (ptr i32)) (b (ptr i32)) (links (ptr int)))
  (let ((i (global_id.x)))
    (set! (at b i) (at a (smin (+ i 1) 127)))                         ; @reads-ahead
    (set! (at a i) 1)))                                               ; @reads-ahead: race

(kernel reads-behind ((a (ptr i32)) (b (ptr i32)) (links (ptr int)))
  (let ((i (global_id.x)))
    (set! (at b i) (at a (smax (- i 1) 0)))                           ; @reads-behind
    (set! (at a i) 1)))                                               ; @reads-behind: race

(kernel barrier-between-groups ((a (ptr i32)) (b (ptr i32)) (links (ptr int)))
  (let ((i (global_id.x)))
    (set! (at a i) 1)                                                 ; @barrier-between-groups
    (barrier)
    (when (= i 64) (set! (at b) (at a 0)))))                          ; @barrier-between-groups: race

(kernel write-among-atomics ((a (ptr i32)) (b (ptr i32)) (links (ptr int)))
  (when (= (global_id.x) 0) (set! (at a) 0))                          ; @write-among-atomics
  (atomic.add a 1))                                                   ; @write-among-atomics: race

(kernel read-among-atomics ((a (ptr i32)) (b (ptr i32)) (links (ptr int))) ; @read-among-atomics: none
  (atomic.cas a (at a) 1))

(kernel neighbouring-bytes ((a (ptr i32)) (b (ptr i32)) (links (ptr int))) ; @neighbouring-bytes: none
  (set! (at (ptrcast (ptr i8) a) (global_id.x)) 1))

(kernel byte-in-a-word ((a (ptr i32)) (b (ptr i32)) (links (ptr int)))
  (when (= (global_id.x) 9) (set! (at (ptrcast (ptr i8) a) 3) 1))     ; @byte-in-a-word
  (when (= (global_id.x) 70) (set! (at b) (at a))))                   ; @byte-in-a-word: race

(kernel relaxed-flag ((a (ptr i32)) (b (ptr i32)) (links (ptr int)))
  (when (= (global_id.x) 0)
    (set! (at b) 7)                                                   ; @relaxed-flag
    (atomic.store a 1))
  (when (and (= (global_id.x) 64) (= (atomic.load a) 1))
    (set! (at b 1) (at b))))                                          ; @relaxed-flag: race

(kernel narrow-scope ((a (ptr i32)) (b (ptr i32)) (links (ptr int)))
  (when (= (global_id.x) 0)
    (set! (at b) 7)                                                   ; @narrow-scope
    (atomic.store.release.group a 1))
  (when (and (= (global_id.x) 64) (= (atomic.load.acquire a) 1))
    (set! (at b 1) (at b))))                                          ; @narrow-scope: race

(kernel write-after-release ((a (ptr i32)) (b (ptr i32)) (links (ptr int)))
  (when (= (global_id.x) 0)
    (atomic.store.release a 1)
    (set! (at b) 7))                                                  ; @write-after-release
  (when (and (= (global_id.x) 64) (= (atomic.load.acquire a) 1))
    (set! (at b 1) (at b))))                                          ; @write-after-release: race

(kernel last-group-sums ((a (ptr i32)) (b (ptr i32)) (links (ptr int))) ; @last-group-sums: none
  (set! (at b (global_id.x)) 1)
  (barrier)
  (let ((is-last (and (= (local_id.x) 0) (= (atomic.add.acq_rel a 1) 1))))
    (when (group.any is-last)
      (set! (at a (+ 1 (local_id.x))) (at b (- 63 (local_id.x)))))))

(kernel under-a-lock ((a (ptr i32)) (b (ptr i32)) (links (ptr int)))  ; @under-a-lock: none
  (while (!= (atomic.cas a 0 1) 0) (nop))
  (fence)
  (+= (at a 1) 1)
  (fence)
  (atomic.store a 0))

(kernel some-readers-have-met ((a (ptr i32)) (b (ptr i32)) (links (ptr int)))
  (let ((i (global_id.x)))
    (when (< i 4)
      (set! (at b i) (at a))                                          ; @some-readers-have-met
      (unless (= i 1) (subgroup.barrier 0xd))
      (when (= i 3) (set! (at a) 1)))))                               ; @some-readers-have-met: race

(kernel barriers-apart ((a (ptr i32)) (b (ptr i32)) (links (ptr int)))
  (if (< (local_id.x) 7)
      (barrier)                                                       ; @barriers-apart: divergent-barrier
      (barrier)))                                                     ; @barriers-apart

(kernel ballots-apart ((a (ptr i32)) (b (ptr i32)) (links (ptr int)))
  (if (< (local_id.x) 7)
      (subgroup.ballot true)                                          ; @ballots-apart: divergent-subgroup
      (subgroup.ballot false)))                                       ; @ballots-apart

(kernel freed ((a (ptr i32)) (b (ptr i32)) (links (ptr int)))
  (set! (at (inttoptr (ptr i32) (at links 0))) 1))                    ; @freed: use-after-free

(kernel hosts ((a (ptr i32)) (b (ptr i32)) (links (ptr int)))
  (set! (at (inttoptr (ptr i32) (at links 1))) 1))                    ; @hosts: wrong-side

(function own () -> (ptr i32) (alloc.private i32 4))

(kernel outlives-its-call ((a (ptr i32)) (b (ptr i32)) (links (ptr int)))
  (set! (at (own)) 1))                                                ; @outlives-its-call: use-after-free

(kernel waits-for-a-later-group ((a (ptr i32)) (b (ptr i32)) (links (ptr int)))
  (when (= (global_id.x) 64) (atomic.store a 1))
  (while (= (atomic.load a) 0) (nop)))                                ; @waits-for-a-later-group: endless-wait

(kernel waits-for-an-earlier-group ((a (ptr i32)) (b (ptr i32)) (links (ptr int))) ; @waits-for-an-earlier-group: none
  (when (= (global_id.x) 0) (atomic.store a 1))
  (when (= (group_id.x) 1) (while (= (atomic.load a) 0) (nop))))

(kernel counts-for-long ((a (ptr i32)) (b (ptr i32)) (links (ptr int))) ; @counts-for-long: none
  (when (= (global_id.x) 0) (while (< (atomic.add a 1) 300000) (nop))))
