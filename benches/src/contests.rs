//! Each job, as toolvet does it and as its fastest peer does.

use std::hint::black_box;
use std::rc::Rc;

use toolvet::{Filter, Format, Registry, RepairKind};

use crate::on_jiter::OnJiter;
use crate::race::{Contest, Pass, over};
use crate::workload::{Call, Workload, catalog_of, compile_peer, names, text_peers};

/// Hands `run` the contests of one group, or of all, each built just before its turn.
pub fn for_each(group: Option<&str>, run: &mut dyn FnMut(Contest)) {
    let wants = |name| group.is_none_or(|group| group == name);
    for workload in Workload::all() {
        if wants("check") {
            check(&workload, run);
        }
        if wants("load") && !workload.name.starts_with("large") {
            load(&workload, run);
        }
        if wants("others") && workload.name == "made-tools" {
            others(&workload, run);
        }
    }
    if wants("names") {
        [10, 100, 1_000, 4_000, 1_000_000].into_iter().for_each(|count| by_name(count, run));
    }
}

fn once<R>(work: impl Fn() -> R + 'static) -> Pass {
    Box::new(move || drop(black_box(work())))
}

fn check(workload: &Workload, run: &mut dyn FnMut(Contest)) {
    let registry = Registry::from_json(&workload.catalog).unwrap();
    for call in &workload.calls {
        assert_eq!(registry.check(&call.name, &call.arguments).is_ok(), call.valid);
    }
    let all: Rc<[Call]> = workload.calls.clone().into();
    let valid: Rc<[Call]> = all.iter().filter(|call| call.valid).cloned().collect();
    let mut contest = |job, calls: &Rc<[Call]>, peer| {
        let registry = registry.clone();
        let ours = over(calls, move |call| registry.check(&call.name, &call.arguments).is_ok());
        run(Contest {
            job,
            input: workload.name.clone(),
            operations: calls.len(),
            ours,
            peer: Some(peer),
        });
    };
    for peer in text_peers(&workload.tools(), &all) {
        contest("Check text, Rust", &all, peer);
    }
    let registry = registry.clone();
    let on_jiter = over(&valid, move |call| {
        registry.check_value(&call.name, OnJiter::new(call.arguments.as_bytes())).is_ok()
    });
    contest("Scanner", &valid, ("the same walk on jiter", on_jiter));
}

/// The peer is handed parsed schemas, while toolvet reads the catalog's whole text.
fn load(workload: &Workload, run: &mut dyn FnMut(Contest)) {
    let (catalog, tools) = (workload.catalog.clone(), workload.tools());
    run(Contest {
        job: "Load a catalog, Rust",
        input: workload.name.clone(),
        operations: tools.len(),
        ours: once(move || Registry::from_json(&catalog).unwrap()),
        peer: Some(("jsonschema", once(move || compile_peer(&tools)))),
    });
}

/// The jobs that no peer does.
fn others(workload: &Workload, run: &mut dyn FnMut(Contest)) {
    let registry: &Registry = Box::leak(Box::new(Registry::from_json(&workload.catalog).unwrap()));
    let catalog = workload.catalog.clone();
    let mangle = |call: &Call| Call {
        name: format!("functions.{}", call.name),
        arguments: call.arguments.replace(":true", r#":"true""#),
        valid: false,
    };
    let mangled: Rc<[Call]> = workload.calls.iter().map(mangle).collect();
    let repair = over(&mangled, |call| {
        registry.repair(&call.name, &call.arguments, RepairKind::DEFAULT).is_ok()
    });
    let jobs = [
        ("Repair a call, Rust", mangled.len(), repair),
        (
            "List a tool, Rust",
            registry.len(),
            once(|| registry.list_tools(Format::Openai).to_json()),
        ),
        (
            "Update an unchanged tool",
            registry.len(),
            once(move || registry.updated(&catalog).unwrap()),
        ),
    ];
    for (job, operations, ours) in jobs {
        run(Contest { job, input: workload.name.clone(), operations, ours, peer: None });
    }
}

fn by_name(count: usize, run: &mut dyn FnMut(Contest)) {
    let (names, input) = (names(count), format!("{count} names"));
    let registry = Registry::from_json(catalog_of(&names)).unwrap();
    let mut rng = fastrand::Rng::with_seed(11);
    let sent: Rc<[String]> =
        (0..count.clamp(20_000, 500_000)).map(|_| rng.choice(&names).unwrap().clone()).collect();
    let mut contest = |job, input: &str, operations, ours, peer| {
        run(Contest { job, input: input.into(), operations, ours, peer })
    };

    if count != 4_000 {
        let peer: hashbrown::HashMap<String, usize> = names.iter().cloned().zip(0..).collect();
        let (registry, theirs) =
            (registry.clone(), over(&sent, move |name| peer.get(name).copied()));
        let ours = over(&sent, move |name| registry.resolve(name).ok().map(toolvet::Tool::rank));
        contest("Resolve", &input, sent.len(), ours, Some(("hashbrown + foldhash", theirs)));
    }
    let typos: Rc<[String]> =
        sent[..20].iter().map(|name| name.replacen("e", "", 1) + "x").collect();
    let asked = registry.clone();
    contest(
        "Suggest names, Rust",
        &input,
        typos.len(),
        over(&typos, move |name| asked.check(name, "{}").is_ok()),
        None,
    );

    if count == 4_000 {
        let list = |entries: &[&str]| entries.iter().map(|&entry| entry.to_owned()).collect();
        let filters = [
            ("100 names", Filter { allow: Some(names[..100].to_vec()), ..Filter::default() }),
            (
                "prefixes",
                Filter {
                    allow: Some(list(&["file*", "user1*"])),
                    deny: list(&["file3__*"]),
                    ..Filter::default()
                },
            ),
            (
                "inner globs",
                Filter { deny: list(&["*__delete_*", "*_invoice"]), ..Filter::default() },
            ),
        ];
        for (kind, filter) in filters {
            let registry = registry.clone();
            contest(
                "Make a view of 4,000 tools",
                kind,
                1,
                once(move || registry.view(filter.clone()).unwrap()),
                None,
            );
        }
    }
}
