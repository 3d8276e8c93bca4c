//! Subgroups, which have four lanes here unless a kernel requires otherwise.

use crate::*;

const LOW_OR_HIGH: &str = "low: bool = lt me two; br low .low .high;";

#[test]
fn the_last_subgroup_may_be_short() {
    let body = "s: int = subgroup.size; i: int = subgroup.id; l: int = subgroup.lane;
        n: i32 = subgroup.count; b: int = subgroup.ballot yes; show: bool = eq l one;
        br show .show .end; .show: print s i l n b; .end:";
    prints(&kernel(1, 6, body), "4 0 1 2 15|4 1 1 2 3");
    prints(&kernel(1, 4, &format!("subgroup.require two; {body}")), "2 0 1 2 3|2 1 1 2 3");
    let wide = format!("wide: int = const 64; subgroup.require wide; {body}");
    prints(&kernel(1, 64, &wide), "64 0 1 1 -1");
}

#[test]
fn a_shuffle_exchanges_values() {
    let body =
        "l: int = subgroup.lane; l: int = xor l one; me: int = subgroup.shuffle me l; print me;";
    prints(&kernel(1, 6, body), "1|0|3|2|5|4");
}

#[test]
fn a_shuffle_from_an_absent_lane_is_unspecified() {
    for source in [2, 4, 64, -1] {
        let shuffle = format!("l: i8 = const {source}; x: int = subgroup.shuffle me l;");
        prints(&kernel(1, 2, &format!("{shuffle} print one;")), "1|1");
        faults(&kernel(1, 2, &format!("{shuffle} print x;")), "`x` is unwritten or unspecified");
    }
}

#[test]
fn lanes_that_returned_take_no_part() {
    let body = format!("{LOW_OR_HIGH} .low: ret; .high: b: int = subgroup.ballot yes; print b;");
    prints(&kernel(1, 4, &body), "12|12");
}

#[test]
fn masks_split_a_subgroup() {
    let body =
        "low: bool = lt me two; a: i8 = const 3; b: i8 = const -4; mask: i8 = select low a b;
        votes: int = subgroup.ballot yes mask; print votes;";
    prints(&kernel(1, 4, body), "3|3|12|12");
}

#[test]
fn masked_lanes_meet_while_others_wait_at_a_barrier() {
    let body = format!(
        "{LOW_OR_HIGH} .low: mask: int = const 3; x: int = subgroup.shuffle me one mask; print x;
        .high: barrier;"
    );
    prints(&kernel(1, 4, &body), "1|1");
}

#[test]
fn a_subgroup_barrier_orders_memory() {
    let body = "mine: ptr<int> = ptradd buffer me; store mine me; subgroup.barrier;
        l: int = xor me two; theirs: ptr<int> = ptradd buffer l; x: int = load theirs; print x;";
    prints(&kernel(1, 4, body), "2|3|0|1");
}

#[test]
fn active_gives_the_lanes_that_are_there() {
    let body = format!(
        "{LOW_OR_HIGH} .low: m: int = subgroup.active; b: int = subgroup.ballot yes m; print m b;
        .high: m: int = subgroup.active; print m;"
    );
    prints(&kernel(1, 4, &body), "3 3|3 3|15|15|15|15");
}

#[test]
fn an_unwritten_vote_spoils_the_ballot() {
    let body = "u: int = load buffer; c: bool = eq u me; b: int = subgroup.ballot c; print b;";
    faults(&kernel(1, 4, body), "`b` is unwritten or unspecified");
}

#[test]
fn lanes_that_can_never_meet_fault() {
    for other in ["subgroup.barrier;", "barrier;"] {
        let body = format!("{LOW_OR_HIGH} .low:\nsubgroup.barrier; ret; .high:\n{other}");
        faults(&kernel(1, 4, &body), "item 0 waits at 2:1 in `@k`\n  note: item 2 waits at 3:1");
    }
    let unequal = "own: int = shl one me; next: int = shl two me; next: int = urem next limit;
        mask: int = or own next; subgroup.barrier mask;";
    faults(&kernel(1, 3, &format!("limit: int = const 7; {unequal}")), "with different masks");
    faults(&kernel(1, 2, "subgroup.barrier one;"), "a mask without lane 1");
}
