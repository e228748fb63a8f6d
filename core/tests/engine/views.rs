//! Views, and the names that they give.

use fastrand::Rng;
use serde_json::{Value, json};
use toolvet::{Filter, Format, Provider, Registry, RepairKind};

use crate::support::{load, load_with, named, rounds, verdict};

fn view(registry: &Registry, filter: Value) -> Result<Registry, toolvet::Refusal> {
    registry.view(Filter::from_json(filter.to_string().as_bytes())?)
}

fn listed(registry: &Registry) -> Vec<&str> {
    registry.tools().map(toolvet::Tool::listed_name).collect()
}

#[test]
fn filters_match_names_and_globs_and_only_narrow() {
    let registry = named(&["fs/read", "fs/write", "git_log", "git_push", "log"]);
    for (filter, offered) in [
        (json!({}), &["fs/read", "fs/write", "git_log", "git_push", "log"][..]),
        (json!({"allow": []}), &[]),
        (json!({"allow": ["git_*", "log"], "deny": ["*push"]}), &["git_log", "log"]),
        (json!({"deny": ["*r*", "???"]}), &["git_log", "git_push"]),
        (json!({"allow": ["f*d", "g*_*g"], "member_only": ["fs/read"]}), &["git_log"]),
        (json!({"deny": ["gone", "*"], "missing_ok": true}), &[]),
    ] {
        let narrowed = view(&registry, filter).unwrap();
        assert_eq!((listed(&narrowed), narrowed.len()), (offered.to_vec(), offered.len()));
        assert_eq!(listed(&view(&narrowed, json!({"allow": ["*"]})).unwrap()), offered);
    }
}

#[test]
fn a_filter_that_could_leave_a_tool_open_is_refused() {
    let registry = named(&["delete_file"]);
    for (filter, words) in [
        (json!({"deny": "delete_file"}), "`deny` must be a list"),
        (json!({"deny": ["delete_fil"]}), r#"Did you mean "delete_file"?"#),
        (json!({"deny": ["[a-d]*"]}), "only `*` and `?`"),
        (json!({"deny": ["[a-d]elete_file"], "missing_ok": true}), "only `*` and `?`"),
        (json!({"denied": ["delete_file"]}), "unknown field"),
    ] {
        let refusal = view(&registry, filter).unwrap_err();
        assert!(
            refusal.code() == "invalid_option" && refusal.message().contains(words),
            "{refusal}"
        );
    }
}

#[test]
fn updates_and_snapshots_keep_the_filters() {
    let narrowed =
        view(&named(&["a.x", "b_old"]), json!({"deny": ["b_*", "b_old"], "names": "openai"}))
            .unwrap();
    let updated =
        narrowed.updated(br#"[{"name": "a.x"}, {"name": "b_new"}, {"name": "c"}]"#).unwrap();
    assert_eq!(listed(&updated), [listed(&narrowed)[0], "c"]);
    assert_eq!(narrowed.diff(&updated).added, ["c"]);
    assert_eq!(
        listed(&Registry::from_snapshot(updated.snapshot().as_bytes()).unwrap()),
        listed(&updated)
    );
}

#[test]
fn only_profile_platform_says_why_a_tool_is_withheld() {
    let tools = json!([{"name": "web_denied"}, {"name": "web_member"}, {"name": "app_outside"}]);
    for (profile, reasons) in
        [("platform", ["not_offered", "member_only", "not_found"]), ("mcp", ["not_found"; 3])]
    {
        let filter = json!({"allow": ["web_*"], "deny": ["web_denied", "app_*"], "member_only": ["web_member"]});
        let narrowed = view(&load_with(&json!({"profile": profile}), &tools), filter).unwrap();
        assert_eq!(
            ["web_denied", "web_member", "app_outside"]
                .map(|name| verdict(narrowed.check(name, ""))),
            reasons
        );
    }
}

#[test]
fn safe_names_are_legal_unique_stable_and_lead_back() {
    let long = format!("mcp__{}__summarise_delays", "warehouse_".repeat(15));
    let names =
        ["a.b", "a_b", "a/b", "a b", "9lives", "获取天气", "获取时间", &long, &format!("{long}2")];
    for (provider, longest) in
        [(Provider::Openai, 64), (Provider::Anthropic, 128), (Provider::Portable, 64)]
    {
        let safe_view = |names: &[&str]| {
            named(names).view(Filter { names: Some(provider), ..Filter::default() }).unwrap()
        };
        let all = safe_view(&names);
        assert_eq!(all.len(), names.len());
        for tool in all.tools() {
            let safe = tool.listed_name();
            assert!(
                safe.len() <= longest
                    && safe
                        .bytes()
                        .all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
            );
            assert_eq!(listed(&safe_view(&[tool.name()])), [safe]);
            assert_eq!(all.resolve(safe).unwrap().name(), tool.name());
            assert_eq!(all.check(safe, "[]").unwrap_err().tool(), Some(safe));
            assert!(
                safe == tool.name()
                    || all.check(tool.name(), "").unwrap_err().suggestions() == [safe]
            );
        }
        assert!(
            all.contains("a_b")
                && listed(&all).iter().any(|name| name.contains("summarise_delays"))
        );

        let taken = listed(&safe_view(&["a.b"]))[0].to_owned();
        assert_eq!(verdict(safe_view(&["a.b", &taken]).check(&taken, "")), "duplicate");
    }
}

#[test]
fn a_view_answers_like_a_registry_that_never_held_what_it_denies() {
    let parts = [
        ["get", "list", "set", "delete"],
        ["user", "users", "file", "File"],
        ["", "_by_id", "_1", "_l"],
    ];
    for seed in rounds(60) {
        let rng = &mut Rng::with_seed(seed);
        let name = |rng: &mut Rng| {
            format!(
                "{}.{}",
                ["a", "crm", "crm2"][rng.usize(..3)],
                parts.map(|part| part[rng.usize(..4)]).join("_")
            )
        };
        let names: std::collections::BTreeSet<_> =
            (0..rng.usize(1..150)).map(|_| name(rng)).collect();
        let tool = |name: &String| json!({"name": name, "inputSchema": {"type": if name.len().is_multiple_of(7) { "broken" } else { "object" }}});
        let (denied, kept): (Vec<_>, Vec<_>) = names.iter().partition(|_| rng.bool());
        let options = json!({"profile": if seed % 2 == 0 { "mcp" } else { "actions" }});
        let safe = (seed % 3 == 0).then_some("openai");
        let narrowed = view(
            &load_with(&options, &names.iter().map(tool).collect()),
            json!({"deny": denied, "names": safe}),
        )
        .unwrap();
        let without = view(
            &load_with(&options, &kept.into_iter().map(tool).collect()),
            json!({"names": safe}),
        )
        .unwrap();

        assert_eq!(narrowed.list_tools(Format::Mcp), without.list_tools(Format::Mcp));
        assert_eq!(
            (narrowed.diagnostics(), narrowed.fingerprint()),
            (without.diagnostics(), without.fingerprint())
        );
        for name in &names {
            for sent in [
                name.clone(),
                name.replacen('e', "\u{435}", 1),
                crate::common::names::mangle(rng, name),
            ] {
                assert_eq!(
                    narrowed.check(&sent, "").map_err(|why| why.to_json()),
                    without.check(&sent, "").map_err(|why| why.to_json())
                );
                let repaired = |registry: &Registry| {
                    registry.repair(&sent, "", RepairKind::DEFAULT).map(|call| call.tool.clone())
                };
                assert!(
                    repaired(&narrowed) == repaired(&without)
                        || repaired(&narrowed).err() == narrowed.check(&sent, "").err()
                );
            }
        }
    }
}

#[test]
fn a_twins_diagnostic_does_not_name_a_withheld_tool() {
    let narrowed = view(
        &load(&json!([{"name": "purge"}, {"name": "purg\u{435}"}])),
        json!({"deny": ["purge"]}),
    )
    .unwrap();
    let shown =
        format!("{} {}", narrowed.diagnostics()[0], narrowed.check("purg\u{435}", "").unwrap_err());
    assert!(shown.contains("imitates") && !shown.contains("purge"), "{shown}");
}

#[test]
fn a_views_snapshot_holds_no_withheld_definition_and_answers_alike() {
    let secret = |name| json!({"name": name, "description": "CANARY", "inputSchema": {"required": ["CANARY"]}});
    let tools = json!([{"name": "a_get_user"}, secret("a_getuser"), secret("a_wipe"), secret("a_wipe2"), secret(""),
        {"name": "a_wipe", "title": "CANARY"}]);
    for profile in ["mcp", "platform"] {
        let whole = load_with(&json!({"profile": profile}), &tools);
        let guest =
            view(&whole, json!({"allow": ["a_g*", "*2"], "deny": ["*tuser", "*2"]})).unwrap();
        let snapshot = guest.snapshot();
        assert!(!snapshot.contains("CANARY") && !snapshot.contains(r#"a_wipe\""#), "{snapshot}");
        assert_eq!(snapshot.contains("a_wipe2"), profile == "platform");
        let reopened = Registry::from_snapshot(snapshot.as_bytes()).unwrap();
        for name in ["a_get_user", "a_getuser", "a_getUser", "a_wipe", "a_wipe2"] {
            let answer = |registry: &Registry| {
                registry
                    .repair(name, "", toolvet::RepairKind::DEFAULT)
                    .map(|call| call.to_value().to_json())
            };
            assert_eq!(answer(&reopened), answer(&guest), "{name}");
        }
    }
}
