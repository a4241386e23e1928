//! What the core's pieces say of themselves, as R's lists. Numbers of things count from one.

use extendr_api::prelude::*;
use lark_core::{Declared, Description, Formula, Scales, Shape, Shown};

/// Declarations as the columns of a table.
pub fn parameters(declared: &[Declared], scales: &Scales) -> List {
    let texts = |text: fn(&Declared) -> String| declared.iter().map(text).collect::<Vec<_>>();
    let shown = |it: &Declared| match it.parameter.shown {
        Shown::Summary => "summary".into(),
        Shown::Draws => "draws".into(),
        Shown::Hidden => "hidden".into(),
    };
    list!(
        column = texts(Declared::column),
        term = texts(|it| it.term.clone()),
        owner = texts(|it| it.parameter.owner.clone()),
        name = texts(|it| it.parameter.name.into()),
        path = texts(|it| it.parameter.path()),
        index = declared.iter().map(|it| it.parameter.index.map(|i| i as i32)).collect_robj(),
        shown = texts(shown),
        unit = declared.iter().map(|it| it.unit(scales)).collect_robj()
    )
}

pub fn generators() -> List {
    let shape = |shape: &Shape| match *shape {
        Shape::Index { name, default, allowed } => {
            (name, list!(default = default.to_vec(), allowed = allowed.to_vec()).into())
        }
        Shape::Own { name, examples, .. } => (name, list!(examples = examples.to_vec()).into()),
    };
    let setting = |&(name, default): &(_, Option<f64>)| (name, default.map_or(r!(()), Robj::from));
    let describe = |it: &Description| {
        list!(
            shapes = List::from_pairs(it.shapes.iter().map(shape).collect::<Vec<(_, Robj)>>()),
            settings = List::from_pairs(it.settings.iter().map(setting).collect::<Vec<_>>()),
            offered = it.is_offered,
            signed = it.is_signed,
            endless = it.is_endless,
            has_width = it.has_width,
            least_width = it.least_width,
            rate_power = it.rate_power
        )
    };
    let all = Description::ALL.iter().map(|(name, it)| (*name, describe(it).into()));
    List::from_pairs(all.collect::<Vec<(_, Robj)>>())
}

pub fn formula(Formula { text, sets }: Formula) -> List {
    let set = |(input, levels): (usize, Vec<usize>)| {
        list!(input = input + 1, levels = levels.iter().map(|&it| it as i32 + 1).collect_robj())
    };
    list!(text = text, sets = List::from_values(sets.into_iter().map(set)))
}
