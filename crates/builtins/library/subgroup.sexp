;;; Votes, reductions and scans in a subgroup, built on `subgroup.ballot` and `subgroup.shuffle`.
;;;
;;; `members` has a bit for each lane that takes part: a ballot of true leaves out those that have
;;; returned, lie beyond a short subgroup or are outside the mask. A full subgroup takes a
;;; logarithmic number of steps. Any other visits its members one by one, and names them in each
;;; shuffle, since other lanes may be at the same instruction with a mask of their own.

(function subgroup.any ((vote bool)) -> bool (!= (subgroup.ballot vote) 0))
(function subgroup.all ((vote bool)) -> bool (= (subgroup.ballot (not vote)) 0))

(function subgroup.any.int ((vote bool) (mask int)) -> bool
  (!= (subgroup.ballot vote mask) 0))

(function subgroup.all.int ((vote bool) (mask int)) -> bool
  (= (subgroup.ballot (not vote) mask) 0))

(function subgroup.is-full ((members int)) -> bool
  (= (popcount members) (subgroup.size)))

(each (OPS TYPES) (((add mul smin smax umin umax and or xor) (i8 i16 i32 int))
                   ((fadd fmul fmin fmax) (f16 bf16 f32 float)))
  (each OP OPS
    (each T TYPES
      ;; The values of the members below the lane `end`, combined.
      (function subgroup.visit.OP.T ((v T) (members int) (end int)) -> T
        (let ((total T neutral.OP.T) (unvisited members))
          (while (!= unvisited 0)
            (let ((lane (ctz unvisited))
                  (theirs (subgroup.shuffle v lane members)))
              (set! total (select (< lane end) (combine.OP.T total theirs) total))
              (set! unvisited (and unvisited (- unvisited 1)))))
          total))

      ;; An inclusive scan of a full subgroup.
      (function subgroup.sweep.OP.T ((v T)) -> T
        (let ((lane (subgroup.lane)) (distance 1))
          (while (< distance (subgroup.size))
            (let ((lower (subgroup.shuffle v (smax (- lane distance) 0))))
              (set! v (select (>= lane distance) (combine.OP.T lower v) v)))
            (*= distance 2))
          v))

      (function subgroup.reduce.among.OP.T ((v T) (members int)) -> T
        (if (subgroup.is-full members)
            (let ((distance 1))
              (while (< distance (subgroup.size))
                (set! v (combine.OP.T v (subgroup.shuffle v (xor (subgroup.lane) distance))))
                (*= distance 2))
              v)
            (subgroup.visit.OP.T v members 64)))

      (function subgroup.scan.among.OP.T ((v T) (members int)) -> T
        (if (subgroup.is-full members)
            (subgroup.sweep.OP.T v)
            (subgroup.visit.OP.T v members (+ (subgroup.lane) 1))))

      (function subgroup.exscan.among.OP.T ((v T) (members int)) -> T
        (let ((lane (subgroup.lane)))
          (combine.OP.T identity.OP.T
            (if (subgroup.is-full members)
                (let ((lower (subgroup.shuffle (subgroup.sweep.OP.T v) (smax (- lane 1) 0))))
                  (select (> lane 0) lower neutral.OP.T))
                (subgroup.visit.OP.T v members lane)))))

      (each KIND (reduce scan exscan)
        (function subgroup.KIND.OP.T ((v T)) -> T
          (subgroup.KIND.among.OP.T v (subgroup.ballot true)))

        (function subgroup.KIND.OP.T.int ((v T) (mask int)) -> T
          (subgroup.KIND.among.OP.T v (subgroup.ballot true mask)))))))
