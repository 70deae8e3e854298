//! The manual's commands and settings.

mod harness;

use std::process::Command;

use harness::Folder;
use loadpred::{Config, strategies::with_toml};

#[test]
fn the_listed_settings_are_the_defaults() {
    let page = include_str!("../../docs/strategies.md");
    let listed = page.split("```").find_map(|block| block.strip_prefix("toml")).unwrap();
    assert_eq!(with_toml(&Config::published(), listed, "the manual").unwrap(), Config::default());
}

#[test]
fn the_manuals_settings_and_events_can_be_read() {
    let block =
        |page: &'static str, kind| page.split("```").find_map(|it| it.strip_prefix(kind)).unwrap();
    let folder = Folder::new();
    folder.write("shop.toml", block(include_str!("../../docs/settings.md"), "toml"));
    folder.write("plan.csv", block(include_str!("../../docs/events.md"), "csv"));
    folder.write("t.csv", "time,batch-1\n2027-03-25 23:57,1\n2027-03-25 23:58,1\n");
    let table = folder.succeeds("forecast t.csv --config shop.toml --strategy hpa --format csv");
    assert!(table.contains("22:58:00Z") && table.contains("event holiday"), "{table}");
}

/// Runs the shell blocks that `is_wanted`, where `cargo run` stands for the built command, and other
/// uses of Cargo are skipped.
#[cfg(unix)]
fn run_blocks(folder: &Folder, page: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let blocks = page.split("```").filter_map(|block| block.strip_prefix("sh\n"));
    let run = |block: &str| {
        let script = block.replace("cargo run --release --", "loadpred").replace("cargo ", ": ");
        let output = Command::new("sh")
            .args(["-ec", &format!("loadpred() {{ \"$0\" \"$@\"; }}\n{script}")])
            .arg(env!("CARGO_BIN_EXE_loadpred"))
            .current_dir(folder.path())
            .output()
            .expect("a shell");
        assert!(output.status.success(), "{block}: {output:?}");
        String::from_utf8_lossy(&output.stdout).into()
    };
    blocks.filter(|block| is_wanted(block)).map(run).collect()
}

#[cfg(unix)]
#[test]
fn every_command_on_the_sample_runs() {
    let folder = Folder::new();
    for name in ["shop.csv", "shop.toml", "containers.csv", "containers.toml"] {
        let path = format!("samples/{name}");
        folder.write(&path, &std::fs::read_to_string(format!("../{path}")).unwrap());
    }
    let pages = [
        include_str!("../../README.md"),
        include_str!("../../docs/commands.md"),
        include_str!("../../docs/bills.md"),
        include_str!("../../docs/comparing.md"),
        include_str!("../../docs/right-sizing.md"),
    ]
    .concat();
    // The service never ends, so its command runs in `.ci/cluster`.
    let ends = |block: &str| block.contains("samples/") && !block.contains(" serve ");
    let outputs = run_blocks(&folder, &pages, ends);
    assert!(outputs.len() >= 9 && outputs.iter().all(|output| !output.is_empty()));
}

/// Each file has two made-up rows in the public trace's layout.
#[cfg(unix)]
#[test]
fn the_commands_for_public_traces_pick_the_right_columns() {
    let folder = Folder::new();
    for n in 0..2 {
        let (part, at) = (n + 1, 300 * n);
        folder.write(
            &format!("vm_cpu_readings-file-{part}-of-195.csv.gz"),
            &format!("{at},7f+/a,1,91.5,4\n"),
        );
        folder.write(
            &format!("task_usage/part-0000{n}-of-00500.csv.gz"),
            &format!("{}000000,{}000000,34,0,41,93.5,0.06,\n", at + 600, at + 900),
        );
    }
    folder
        .write("machine_usage.csv", "m_1,10,92.5,7,,,43.0,33.1,5\nm_1,320,92.5,9,,,43.0,33.1,7\n");
    let tar = Command::new("tar")
        .args(["-czf", "machine_usage.tar.gz", "machine_usage.csv"])
        .current_dir(folder.path())
        .status();
    assert!(tar.unwrap().success());
    let rows = "1376314846;\t4;\t94.5\n1376315146;\t4;\t94.5\n";
    folder.write(
        "fastStorage/2013-8/1.csv",
        &format!("Timestamp [ms];\tCPU cores;\tCPU usage [MHZ]\n{rows}"),
    );
    folder.write("20110303/host_a", "95.5\n95.5\n");

    let page = include_str!("../../docs/sources.md");
    let output = run_blocks(&folder, page, |block| !block.contains("--prometheus")).concat();
    let means: Vec<_> = output
        .lines()
        .filter(|line| line.contains(" 5m "))
        .filter_map(|line| line.split_whitespace().last())
        .collect();
    assert_eq!(means, ["91.5", "92.5", "93.5", "94.5", "95.5"]);
}
