//! Times two pieces of work in turns, so that noise falls on both alike, and prints a result row.

use std::rc::Rc;
use std::time::{Duration, Instant};

/// One pass over an input.
pub type Pass = Box<dyn FnMut()>;

pub struct Contest {
    pub job: &'static str,
    pub input: String,
    /// How many operations one pass makes.
    pub operations: usize,
    pub ours: Pass,
    pub peer: Option<(&'static str, Pass)>,
}

impl Contest {
    /// Prints the best pass of each side, in nanoseconds for one operation.
    pub fn race(mut self) {
        let (mut ours, mut theirs, mut rounds) = (f64::MAX, f64::MAX, 0);
        let start = Instant::now();
        while rounds < 5 || start.elapsed() < Duration::from_millis(400) {
            ours = ours.min(warm_time(&mut self.ours));
            if let Some((_, pass)) = &mut self.peer {
                theirs = theirs.min(warm_time(pass));
            }
            rounds += 1;
        }
        let each = |time: f64| time / self.operations as f64;
        print_row(
            self.job,
            &self.input,
            each(ours),
            self.peer.map(|(peer, _)| (peer, each(theirs))),
            "ns",
        );
    }
}

/// The first pass takes the caches back from the other side.
fn warm_time(pass: &mut Pass) -> f64 {
    pass();
    let start = Instant::now();
    pass();
    start.elapsed().as_nanos() as f64
}

pub fn print_row(job: &str, input: &str, ours: f64, peer: Option<(&str, f64)>, unit: &str) {
    let (peer, theirs) = peer.unzip();
    let row = serde_json::json!({"job": job, "input": input, "peer": peer, "ours": ours, "theirs": theirs, "unit": unit});
    println!("{row}");
}

/// The pass that does `work` on each of `inputs`.
pub fn over<T: 'static, R>(inputs: &Rc<[T]>, work: impl Fn(&T) -> R + 'static) -> Pass {
    let inputs = inputs.clone();
    Box::new(move || inputs.iter().for_each(|input| drop(std::hint::black_box(work(input)))))
}
