#|
case $("$1" --version 2>&1) in
*Guile*) exec "$1" --no-auto-compile -s "$0" "$@" ;;
*) exec "$1" --script "$0" "$@" ;;
esac
|#

;; The Church probe: see renderers/probe.h. The shell hands it to Guile or Chez Scheme above.
;;
;; Neither has Church's draws or `factor`, so they are defined here, with Church's conventions.
;; Draws have no names, so they are matched to sites by their order.

(define extra-site "(a draw that belongs to no site)")

(define total 0.0)
(define waiting '()) ; the visits to sites that have entries left, each as a name and those entries
(define finished '()) ; the names of the sites that have had a whole visit, the latest first
(define predicts #f) ; whether the model goes on to draw what it generates
(define stop #f) ; leaves the model

(define (factor weight)
  (set! total (+ total weight)))

(define (next-entry)
  (let ((name (caar waiting)) (entries (cdar waiting)))
    (set! waiting (cdr waiting))
    (if (null? (cdr entries))
        (set! finished (if (member name finished) finished (cons name finished)))
        (set! waiting (cons (cons name (cdr entries)) waiting)))
    (car entries)))

;; The entries of one draw, which may not span two visits, and must all be of its kind.
(define (next-entries count kind?)
  (let next ((count count) (taken '()))
    (cond ((= count 0) (reverse taken))
          ((or (null? waiting) (not (kind? (cadar waiting)))
               (and (> count 1) (null? (cddar waiting))))
           (set! finished (cons extra-site finished))
           (stop #f))
          (else (next (- count 1) (cons (next-entry) taken))))))

(define (is-predicting)
  (and predicts (null? waiting)))

;; A prediction is no part of the density, so any `usual` value will do for it.
(define (draw kind? usual score)
  (if (is-predicting)
      usual
      (let ((x (car (next-entries 1 kind?))))
        (factor (score x))
        x)))

;; Stirling's series, which is exact to a double from 30 on.
(define (log-gamma x)
  (if (< x 30.0)
      (- (log-gamma (+ x 1.0)) (log x))
      (+ (* (- x 0.5) (log x)) (- x) 0.9189385332046728 (/ (* 12.0 x)) (/ (* -360.0 (expt x 3)))
         (/ (* 1260.0 (expt x 5))) (/ (* -1680.0 (expt x 7))))))

(define (dirichlet-score shapes logs)
  (apply + (log-gamma (apply + shapes))
         (map (lambda (shape x) (- (* (- shape 1.0) x) (log-gamma shape))) shapes logs)))

(define (gaussian mean deviation)
  (draw inexact? mean
        (lambda (x)
          (- (* -0.5 (expt (/ (- x mean) deviation) 2)) (log deviation) 0.9189385332046728))))

(define (exponential rate)
  (draw inexact? (/ rate) (lambda (x) (- (log rate) (* rate x)))))

(define (gamma shape scale)
  (draw inexact? (* shape scale)
        (lambda (x)
          (- (* (- shape 1.0) (log x)) (/ x scale) (* shape (log scale)) (log-gamma shape)))))

(define (uniform low high)
  (draw inexact? (/ (+ low high) 2.0)
        (lambda (x) (if (<= low x high) (- (log (- high low))) -inf.0))))

(define (beta a b)
  (draw inexact? 0.5 (lambda (x) (dirichlet-score (list a b) (list (log x) (log (- 1.0 x)))))))

(define (dirichlet shapes)
  (if (is-predicting)
      (map (lambda (shape) (/ shape (apply + shapes))) shapes)
      (let ((xs (next-entries (length shapes) inexact?)))
        (factor (dirichlet-score shapes (map log xs)))
        xs)))

(define (flip chance)
  (= 1 (draw exact? 0 (lambda (x) (log (if (= x 1) chance (- 1.0 chance)))))))

(define (multinomial items weights)
  (draw exact? (cdr (assv (apply max weights) (map cons weights items)))
        (lambda (x)
          (let ((found (assv x (map cons items weights))))
            (if found (log (/ (cdr found) (apply + weights))) -inf.0)))))

(define (poisson rate)
  (draw exact? 0 (lambda (x) (- (* (+ x 0.0) (log rate)) rate (log-gamma (+ x 1.0))))))

;; Whether the model drew exactly the point's entries.
(define (replay model inputs point)
  (set! total 0.0)
  (set! waiting point)
  (set! finished '())
  (call/cc (lambda (leave) (set! stop leave) (apply model inputs) (null? waiting))))

(define (read-forms path)
  (with-input-from-file path
    (lambda ()
      (do ((form (read) (read)) (forms '() (cons form forms)))
          ((eof-object? form) (reverse forms))))))

(define (write-lines path lines)
  (with-output-to-file path
    (lambda () (for-each (lambda (line) (display line) (newline)) lines))))

;; Chez Scheme would add a width to the smallest numbers.
(define (number-text x)
  (cond ((not (real? x)) "nan")
        ((nan? x) "nan")
        ((not (finite? x)) (if (> x 0.0) "inf" "-inf"))
        ((< (abs x) 1e-300) "0")
        (else (number->string x))))

(define (examine job)
  (define (path name) (string-append job "/" name))
  (let* ((forms (read-forms (path "description")))
         (description (car forms))
         (inputs (car description))
         (model (eval `(let () ,@(read-forms (path "model.church")) model)
                      (interaction-environment))))
    (set! predicts (memq 'predicts (cdr forms)))
    (replay model inputs (cadr description))
    (write-lines (path "sites")
                 (filter (lambda (name) (not (assoc name waiting))) (reverse finished)))
    (write-lines (path "densities")
                 (map (lambda (point) (number-text (if (replay model inputs point) total +nan.0)))
                      (cdr description)))))

;; Each Scheme lacks the other's way to show an error, so a second error picks between them.
(define (write-log job raised)
  (define (show)
    (call/cc
      (lambda (leave)
        (with-exception-handler
          (lambda (unbound)
            (leave (print-exception (current-output-port) #f
                                    (exception-kind raised) (exception-args raised))))
          (lambda () (display-condition raised))))))
  (write-lines (string-append job "/log") (list (with-output-to-string show))))

(for-each
  (lambda (job)
    (let ((raised (call/cc (lambda (leave)
                             (with-exception-handler leave (lambda () (examine job) #f))))))
      (if raised (write-log job raised))))
  (cdddr (command-line)))
