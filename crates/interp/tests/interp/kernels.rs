//! Positions, shared memory, barriers, data and reporting in kernels.

use crate::*;

#[test]
fn items_know_their_position() {
    let k = "@k { kernel; x: int = global_id.x; y: i32 = global_id.y; l: int = local_id.y;
        g: int = group_id.x; s: int = global_size.x; n: int = num_groups.z;
        o: int = global_offset.y; w: int = local_size.y; print x y l g s n o w; }";
    let main = host("launch.2d.offset @k two one one two zero four;");
    prints(&(main + k), "0 4 0 0 2 1 4 2|0 5 1 0 2 1 4 2|1 4 0 1 2 1 4 2|1 5 1 1 2 1 4 2");
}

#[test]
fn a_fault_names_its_kernel_group_and_item() {
    let k =
        "\n@k { kernel; z: int = global_id.z; n: int = const 3; ok: bool = lt z n;\nassert ok; }";
    let source = host("launch.3d @k one one two one one two;") + k;
    faults(&source, "3:1: assertion failed");
    faults(&source, "in the kernel `@k`, group (0, 0, 1), item (0, 0, 1)");
    faults(&source, "launched from 1:");
}

#[test]
fn a_barrier_in_a_loop_orders_a_reduction() {
    let body = "size: int = const 8; s: ptr<int> = alloc.shared size; mine: ptr<int> = ptradd s me;
        x: int = global_id.x; store mine x;
        .loop: barrier; size: int = lshr size one; active: bool = lt me size; br active .add .next;
        .add: theirs: ptr<int> = ptradd mine size; y: int = load theirs; atomic.add mine y;
        .next: more: bool = gt size zero; br more .loop .done;
        .done: first: bool = eq me zero; br first .show .end;
        .show: x: int = load s; print x; .end:";
    prints(&kernel(2, 8, body), "28|92");
}

#[test]
fn a_barrier_does_not_wait_for_items_that_returned() {
    let body = "late: bool = ge me two; br late .leave .stay;
        .leave: print me; ret; .stay: barrier; print me;";
    prints(&kernel(1, 6, body), "2|3|4|5|0|1");
}

#[test]
fn items_may_meet_at_one_barrier_in_different_iterations() {
    let body = "i: int = id zero; .loop: mine: bool = eq i me; br mine .wait .next;
        .next: i: int = add i one; jmp .loop; .wait: barrier; print i;";
    prints(&kernel(1, 3, body), "0|1|2");
}

#[test]
fn different_barriers_fault_with_both_places() {
    let split = "low: bool = lt me four; br low .a .b; .a:\nWAIT ret; .b:\nWAIT";
    let direct = kernel(1, 5, &split.replace("WAIT", "barrier;"));
    faults(&direct, "item 0 waits at 2:1 in `@k`\n  note: item 4 waits at 3:1 in `@k`");
    let called = kernel(1, 5, &split.replace("WAIT", "call @f;")) + "@f { barrier; }";
    faults(&called, "different barriers");
    faults(&called, "in `@f`, called from 3:1 in `@k`");
}

#[test]
fn an_alloc_shared_is_one_array_however_it_is_reached() {
    let f = "@f: ptr<int> { n: int = const 1; s: ptr<int> = alloc.shared n; ret s; }";
    let body =
        "a: ptr<int> = call @f; store a four; b: ptr<int> = call @f; x: int = load b; print x;";
    prints(&(kernel(1, 1, body) + f), "4");
}

#[test]
fn every_kind_of_shared_memory_is_new_for_each_group() {
    for obtain in ["alloc.shared one", "address @tile", "shared.dynamic", "id given"] {
        let source = |groups: &str| {
            host(&format!("bytes: int = const 8; launch.dynamic @k {groups} two bytes one;"))
                + "@tile: ptr.shared<int> { n: int = const 1; data n; }"
                + &format!(
                    "@k(given: ptr.shared<int>) {{ kernel; {PRELUDE} s: ptr<int> = {obtain};
                    me: int = global_id.x; writer: bool = eq me one; br writer .write .read;
                    .write: b: int = shared.dynamic_bytes; store s b;
                    .read: barrier; x: int = load s; print x; }}"
                )
        };
        prints(&source("one"), "8|8");
        faults(&source("two"), "group 1, item 0");
    }
}

#[test]
fn a_shared_address_fits_32_bits() {
    let body = "s: ptr<int> = alloc.shared two; a: i32 = ptrtoint s; step: i32 = const 8;
        a: i32 = add a step; p: ptr.shared<int> = inttoptr a; store p four;
        q: ptr<int> = ptradd s one; x: int = load q; print x;";
    prints(&kernel(2, 1, body), "4|4");
}

#[test]
fn memory_is_not_lent_to_other_items_or_groups() {
    let lend = |array: &str| {
        format!(
            "mine: ptr<int> = {array} one; cell: ptr<ptr<int>> = ptrcast buffer;
            g: int = global_id.x; first: bool = eq g zero; br first .lend .use;
            .lend: store cell mine; .use: barrier; p: ptr<int> = load cell; store p one; barrier;"
        )
    };
    faults(&kernel(1, 2, &lend("alloc.private")), "the private memory of another item");
    faults(&kernel(2, 1, &lend("alloc.shared")), "the shared memory of another group");
}

#[test]
fn array_sizes_are_positive_equal_and_within_the_limits() {
    for space in ["shared", "private"] {
        let sized = |size: &str| {
            let body = format!("{size} n: int = call @same n; p: ptr<int> = alloc.{space} n;");
            kernel(1, 2, &body) + "@same(n: int): int { ret n; }"
        };
        faults(&sized("n: int = id zero;"), "needs at least 1");
        faults(&sized("n: int = add me one;"), "it was 8 bytes and is now 16");
        let halves = format!("n: int = const 65537; q: ptr<int> = alloc.{space} n;");
        faults(&sized(&halves), &format!("1048592 bytes of {space} memory"));
    }
    let k = "@k(s: ptr.shared<int>) { kernel; }";
    faults(&(host("n: int = const 200000; launch @k one one n;") + k), "bytes of shared memory");
}

#[test]
fn each_call_may_give_a_private_array_its_own_constant() {
    let f = "@f(n: int) { p: ptr<int> = alloc.private n; print n; }";
    prints(&(kernel(1, 2, "call @f one; call @f two;") + f), "1|2|1|2");
}

const DATA: &str = "
    @table: ptr.constant<int> { n: int = const 3; a: int = const 10; b: int = const 20;
        data n a b; }
    @links: ptr.global<ptr<int>> { n: int = const 1; t: ptr<int> = address @table;
        t: ptr<int> = ptradd t n; data n t; }";

#[test]
fn data_has_its_values_relocations_and_zeros() {
    let body = "l: ptr<ptr<int>> = address @links; p: ptr<int> = load l; a: int = load p;
        p: ptr<int> = ptradd p one; b: int = load p; print a b;";
    prints(&(kernel(1, 1, body) + DATA), "20 0");
}

#[test]
fn only_the_hosts_copy_writes_constant_data() {
    for writing in ["store t one;", "atomic.add t one;", "mem.copy t buffer one;"] {
        let body = format!("t: ptr<int> = address @table; {writing}");
        faults(&(kernel(1, 1, &body) + DATA), "constant data, which cannot be written");
    }
    let main = host(
        "h: ptr<int> = alloc one; store h four; t: ptr<int> = address @table; copy t h one;
        launch @k one one; free h;",
    );
    let k = "@k { kernel; t: ptr<int> = address @table; x: int = load t; print x; }";
    prints(&(main + k + DATA), "4");
}

#[test]
fn the_host_may_follow_a_pointer_to_data_that_it_never_named() {
    let main = host(
        "l: ptr<ptr<int>> = address @links; cell: ptr<ptr<int>> = alloc.private one;
        copy cell l one; p: ptr<int> = load cell; h: ptr<int> = alloc.private one; copy h p one;
        x: int = load h; print x;",
    );
    prints(&(main + DATA), "20");
}

#[test]
fn reporting_works_on_both_sides() {
    let texts = text("format", "%03d %s\n") + &text("why", "too big");
    let string = "s: ptr<i8> = alloc.private two; a: i8 = const 97; mem.fill s a two;";
    let ended = "e: ptr<i8> = ptradd s one; a: i8 = const 0; store e a;";
    let sides: [fn(&str) -> String; 2] = [host, |body| kernel(1, 1, body)];
    for side in sides {
        let program = |body: &str| side(body) + &texts;
        prints(&program(&format!("{string} {ended} printf @format four s;")), "004 a");
        faults(&program(&format!("{string} printf @format four s;")), "string with no zero");
        faults(&program("assert yes; assert no @why;"), "assertion failed: too big");
        faults(&program("trap;"), "reached a `trap`");
        let targets = "c: bool = target.is.cpu; n: bool = target.is.nvidia; print c n;";
        prints(&program(targets), "true false");
    }
}
