//! Nanoseconds per row of the inner loops, beside a bare vector exp and a bare dot product.

use std::hint::black_box;
use std::time::Instant;

use lark_core::vector::{self, Buffer};
use lark_core::{Generator, exp, unit_shape};
use serde_json::json;

fn time(name: &str, rows: usize, mut work: impl FnMut()) {
    let (repeats, start) = (200_000_000 / rows, Instant::now());
    (0..repeats).for_each(|_| work());
    println!(
        "| {name} | {rows} | {:.2} |",
        start.elapsed().as_secs_f64() * 1e9 / (repeats * rows) as f64
    );
}

fn main() {
    for rows in [1024, 1 << 20] {
        let (a, b) = (Buffer::filled(rows, 0.5), Buffer::filled(rows, 0.25));
        time("dot product", rows, || {
            black_box(vector::dot(black_box(&a), &b));
        });
    }
    let u: Vec<f64> = (0..4096).map(|i| f64::from(i) / 1024.0 - 2.0).collect();
    let mut out = vec![0.0; u.len()];
    time("scalar exp of the standard library", u.len(), || {
        black_box(&mut out).iter_mut().zip(&u).for_each(|(out, u)| *out = u.exp());
    });
    time("vector exp", u.len(), || vector::map(&u, black_box(&mut out), exp));
    let generators = json!({
        "gaussian": {"radius": 4}, "sigmoid": null, "voigt": null, "gabor": {"top_frequency": 1}, "peak": null
    });
    for (name, settings) in generators.as_object().into_iter().flatten() {
        let generator: Box<dyn Generator> =
            serde_json::from_value(json!({name: settings})).expect("the generator exists");
        time(name, u.len(), || {
            black_box(unit_shape(&*generator, &[0.8, 0.3], &u));
        });
    }
}
