//! Branches, switches and phis.

use crate::{UNTOUCHED, kernel, launch, run};

#[test]
fn phis_are_assigned_together_and_only_on_their_edge() {
    let body = "entry:
                  %n = load i64, ptr %in
                  br label %loop
                loop:
                  %x = phi i64 [1, %entry], [%y, %loop]
                  %y = phi i64 [2, %entry], [%x, %loop]
                  %i = phi i64 [0, %entry], [%next, %loop]
                  %next = add i64 %i, 1
                  %more = icmp ult i64 %next, %n
                  br i1 %more, label %loop, label %done
                done:
                  %p = getelementptr i64, ptr %out, i64 %x
                  store i64 %y, ptr %p
                  store i64 %i, ptr %out";
    assert_eq!(run(&kernel(body, ""), &[3], 3), [2, 2, UNTOUCHED]);
    assert_eq!(run(&kernel(body, ""), &[4], 3), [3, UNTOUCHED, 1]);
}

#[test]
fn a_switch_may_reach_one_block_by_several_cases() {
    let body = "entry:
                  %n = load i3, ptr %in
                  switch i3 %n, label %other [i3 1, label %join  i3 -1, label %last  i3 2, label %join  i3 3, label %other]
                other:
                  br label %join
                join:
                  %r = phi i64 [10, %entry], [10, %entry], [20, %other], [%late, %last]
                  store i64 %r, ptr %out
                  ret void
                last:
                  %late = zext i3 %n to i64
                  br label %join
                dead:";
    let found = [0, 1, 2, 3, 7].map(|n| run(&kernel(body, ""), &[n], 1)[0]);
    assert_eq!(found, [20, 10, 10, 20, 7]);
}

#[test]
fn a_value_may_be_defined_below_its_use() {
    let body = "br label %first
                second:
                  store i64 %n, ptr %out
                  ret void
                first:
                  %n = load i64, ptr %in
                  br label %second
                dead:";
    assert_eq!(run(&kernel(body, ""), &[4], 1), [4]);
}

#[test]
fn reaching_the_unreachable_stops_the_program() {
    let body = "%c = load i1, ptr %in
                br i1 %c, label %never, label %fine
                never:
                  unreachable
                fine:";
    assert_eq!(run(&kernel(body, ""), &[0], 1), [UNTOUCHED]);
    let fault = launch(kernel(body, ""), ("k", 1), &[], &[1], 1).unwrap_err();
    assert!(fault.contains("trap"), "{fault}");
}
