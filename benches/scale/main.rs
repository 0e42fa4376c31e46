//! Weir on the reference cluster and on the tenfold one, beside other tools.

mod baselines;
mod kadm;
mod passes;
mod requests;
mod start;

use weir_benches::clusters::Size;
use weir_benches::{Memory, outcome};

fn main() {
    let kadm = kadm::Program::build();
    let mut passes_ms = Vec::new();
    for size in Size::asked_for() {
        println!("\n## The {} cluster", size.name);
        let kafka = size.build();
        passes_ms.push((size, passes::beside_kadm(size, &kafka, &kadm)));
        passes::with_slow_brokers(size, &kafka);
        start::measure(&kafka);

        // Passes run five times as often as by default, so that requests meet them.
        let weir = size.watch(&kafka.bootstrap, "3s");
        requests::measure(size, &weir);
        requests::scoped_lists(&weir);
        let Memory { resident, heap, peak } = Memory::of(&weir);
        let target = size.memory_target_mib;
        println!(
            "\nResident after all of that: {resident:.0} MiB ({target}: {}). Its heap: {heap:.0} MiB. Peak: {peak:.0} MiB.",
            outcome(resident < target)
        );
        drop(weir);

        let weir = size.watch(&kafka.bootstrap, "1h");
        requests::many_clients(&weir);
        baselines::measure(&kafka, &weir, &kadm);
    }
    if let [(_, small), (size, large)] = passes_ms[..] {
        let growth = large / small;
        println!(
            "\nA pass grows {growth:.1} times ({}: {}).",
            size.times,
            outcome(growth <= size.times as f64)
        );
    }
}
