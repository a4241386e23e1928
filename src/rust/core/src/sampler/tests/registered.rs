//! Whatever is registered has a case, and says the truth about itself.

use std::collections::HashSet;

use serde_json::Value;

use super::cases;
use super::specs::{axis, generators, name_of, read};
use crate::dictionary::{Description, Dictionary, Generator, Points, Region};
use crate::gaussian::Basis;
use crate::likelihood::Family;
use crate::numeric::random;
use crate::prior::Levy;

/// Whether a specification chooses `name` for the setting `key`, at any depth.
fn chooses(spec: &Value, key: &str, name: &str) -> bool {
    let within = |inner| chooses(inner, key, name);
    match spec {
        Value::Object(map) => spec[key].get(name).is_some() || map.values().any(within),
        Value::Array(list) => list.iter().any(within),
        _ => false,
    }
}

#[test]
fn everything_that_is_registered_has_a_case() {
    let registries = [
        ("generator", <dyn Generator>::REGISTERED),
        ("dictionary", <dyn Dictionary>::REGISTERED),
        ("levy", <dyn Levy>::REGISTERED),
        ("family", <dyn Family>::REGISTERED),
        ("basis", <dyn Basis>::REGISTERED),
    ];
    let cases = cases::all();
    for (key, names) in registries {
        for &name in names {
            // A linear term is the way to ask for the identity basis.
            let (key, name) =
                if (key, name) == ("basis", "identity") { ("term", "linear") } else { (key, name) };
            let is_covered = cases.iter().any(|case| chooses(&case.spec, key, name));
            assert!(is_covered, "no case has the {key} `{name}`");
        }
    }
}

#[test]
fn stored_draws_are_read_back_by_their_names() {
    for case in cases::all() {
        let rng = &mut random::stream(&[]);
        let draws: Vec<_> = (0..20).map(|_| case.model.draw_from_prior(rng)).collect();
        let mut table = case.model.write_draws(draws.clone());
        let distinct: HashSet<_> = table.names.iter().collect();
        assert_eq!(distinct.len(), table.names.len(), "{}", case.name);
        table.names.reverse();
        table.parameters.invert_axis(ndarray::Axis(1));
        let read = case.model.read_draws(&table).unwrap();
        assert!(
            read.iter().zip(&draws).all(|(a, b)| a.fields == b.fields && a.groups == b.groups),
            "{}",
            case.name
        );
    }
}

#[test]
fn each_generator_is_as_it_describes_itself() {
    let x = ndarray::Array2::from_shape_fn((2001, 1), |(row, _)| row as f64 / 2000.0);
    let points = Points::new(x.view(), &Vec::from_iter(0..x.len()));
    let rng = &mut random::stream(&[]);
    for entry in generators() {
        let name = name_of(&entry);
        let (_, description) = Description::ALL.iter().find(|it| it.0 == name).unwrap();
        let axis: Box<dyn Dictionary> = read(serde_json::json!({"axis": axis(vec![entry])}));
        let mixture = axis.even_mixture();
        let values = |atom: &_| {
            let mut values = vec![0.0; x.len()];
            axis.evaluate(&mixture, atom, &points, 0..x.len(), &mut values);
            values
        };
        let (mut is_signed, mut is_endless, mut has_width) = (false, false, false);
        for _ in 0..50 {
            let mut atom = axis.draw(&mixture, &Region::WHOLE, rng);
            let (before, (start, end)) = (values(&atom), axis.extent(&atom));
            is_signed |= before.iter().any(|&value| value < 0.0);
            is_endless |= (end - start).is_infinite();
            atom.width *= 2.0;
            has_width |= values(&atom) != before;
        }
        let said = (description.is_signed, description.is_endless, description.has_width);
        assert_eq!(said, (is_signed, is_endless, has_width), "{name}");
    }
}
