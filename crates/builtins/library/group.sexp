;;; Broadcasts, votes, reductions and scans in a group, built on shared memory and `barrier`.
;;;
;;; Any item may have returned already, so no work is tied to a particular one. An `alloc.shared`
;;; is one array however often it is reached, so all operations on a type use the same slots, and
;;; each ends with a barrier that leaves them free for the next.

(constant group.most-items 1024)

;; How many slots one item scans alone. It is a power of two.
(constant group.run 32)

(function group.item () -> int
  (+ (local_id.x) (* (local_size.x) (+ (local_id.y) (* (local_size.y) (local_id.z))))))

(function group.items () -> int
  (* (local_size.x) (local_size.y) (local_size.z)))

(function group.counter () -> (ptr.shared i32)
  (alloc.shared i32 1))

;; Numbers the items that give true from 0, in some order, and leaves their count in the counter.
(function group.enrol ((joins bool)) -> int
  (let ((counter (group.counter)))
    (atomic.store.relaxed.group counter 0)
    (barrier)
    (let ((rank (if joins (atomic.add.relaxed.group counter 1) 0)))
      (barrier)
      (int rank))))

(function group.any ((vote bool)) -> bool
  (group.enrol vote)
  (let ((votes (at (group.counter))))
    (barrier)
    (!= votes 0)))

(function group.all ((vote bool)) -> bool
  (not (group.any (not vote))))

(each (NAME T) ((bool bool) (char char) (i8 i8) (i16 i16) (i32 i32) (int int)
                (f16 f16) (bf16 bf16) (f32 f32) (float float) (ptr.i8 (ptr i8)))
  (function group.slots.NAME () -> (ptr.shared T)
    (alloc.shared T group.most-items))

  ;; Every item writes a slot, so each may ask for a different one.
  (function group.broadcast.NAME.int ((v T) (item int)) -> T
    (let ((slots (group.slots.NAME)))
      (set! (at slots (group.item)) v)
      (barrier)
      (let ((theirs (at slots item)))
        (barrier)
        theirs))))

(each (OPS TYPES) (((add mul smin smax umin umax and or xor) (i8 i16 i32 int))
                   ((fadd fmul fmin fmax) (f16 bf16 f32 float)))
  (each OP OPS
    (each T TYPES
      ;; The values of the first `count` items, combined. The items that are left share the work
      ;; by rank, which decides who combines two values but never in what order.
      (function group.prefix.OP.T ((v T) (count int)) -> T
        (let ((slots (group.slots.T))
              (items (group.items))
              (rank (group.enrol true))
              (workers (int (at (group.counter)))))
          (when (< workers items)
            (for (i rank items workers)
              (set! (at slots i) neutral.OP.T)))
          (barrier)
          (set! (at slots (group.item)) v)
          (barrier)
          ;; Scan each run by itself.
          (for (start (* rank group.run) items (* workers group.run))
            (for (i (+ start 1) (smin (+ start group.run) items))
              (set! (at slots i) (combine.OP.T (at slots (- i 1)) (at slots i)))))
          (barrier)
          ;; Make the last slot of each whole run cover the earlier runs too.
          (when (= rank 0)
            (for (last (- (* 2 group.run) 1) items group.run)
              (set! (at slots last) (combine.OP.T (at slots (- last group.run)) (at slots last)))))
          (barrier)
          (let ((whole (and count (- group.run)))
                (runs (select (> whole 0) (at slots (smax (- whole 1) 0)) neutral.OP.T))
                (rest (select (> count whole) (at slots (smax (- count 1) 0)) neutral.OP.T)))
            (barrier)
            (combine.OP.T runs rest))))

      (function group.reduce.OP.T ((v T)) -> T
        (group.prefix.OP.T v (group.items)))

      (function group.scan.OP.T ((v T)) -> T
        (group.prefix.OP.T v (+ (group.item) 1)))

      (function group.exscan.OP.T ((v T)) -> T
        (combine.OP.T identity.OP.T (group.prefix.OP.T v (group.item)))))))
