//! Partial, stale and misread data, as the command meets it.

mod harness;

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    thread::{self, JoinHandle},
};

use harness::{Folder, column, trace};

#[test]
fn a_state_never_learns_an_unfinished_step() {
    let folder = Folder::new();
    let run = |seconds: std::ops::Range<u32>| {
        let rows = seconds.step_by(10).map(|second| format!("{},100\n", 1_700_000_100 + second));
        folder.write("new.csv", &rows.collect::<String>());
        let options = "--step 5m --aggregate sum --strategy hpa --state state --format csv";
        column::<f64>(&folder.succeeds(&format!("forecast new.csv {options}")), "load")
    };
    assert_eq!([0..6030, 5770..6630].map(run), [[3000.0]; 2]);
}

#[test]
fn a_mistyped_year_makes_no_series_stale() {
    let folder = Folder::new();
    folder.write("t.csv", &(trace("a,b", 0..50, |_| "5,7".into()) + "2072-01-15T12:10:00Z,9,\n"));
    let output = folder.command("forecast t.csv --strategy last --format csv").output().unwrap();
    let [table, warning] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert_eq!(column::<String>(&table, "set_by"), ["bound"; 2]);
    assert_eq!(column::<f64>(&table, "load"), [5.0, 7.0]);
    assert!(warning.contains("t.csv, line 52: left out"), "{warning}");
}

#[test]
fn inspect_names_what_it_left_out() {
    let folder = Folder::new();
    folder.write("t.csv", &trace("web,version", 0..3, |step| format!("5,v{step}")));
    let printed = folder.succeeds("inspect t.csv t.csv");
    assert!(printed.contains("t.csv and 1 more") && printed.contains("left out: \"version\", as"));
    assert_eq!(folder.succeeds("inspect t.csv --format csv").lines().count(), 2);
}

#[test]
fn refusals_name_flags() {
    let folder = Folder::new();
    folder.write("day.csv", "time,web\n03/04/2026,1\n");
    folder.write("twice.csv", "time,web\n2026-05-20,1\n2026-05-20,2\n");
    let server = "inspect --prometheus nowhere --query up";
    for (command, flags) in [
        ("inspect day.csv", "pass --date-order dmy or mdy"),
        ("sites day.csv --value-column db", "--value-column: no column"),
        ("inspect twice.csv --step 1d", "--key-column if they are two series, or --timezone"),
        (server, "--prometheus: give an address"),
        (&format!("{server} --key-column host"), "cannot be used with"),
        (&format!("{server} --http-header Authorization:x"), "@FILE"),
    ] {
        let refusal = folder.fails(command);
        assert!(refusal.contains(flags), "{refusal}");
    }
}

/// The address of a server that gives one reply, and the request that it gets.
fn answer(values: &str) -> std::io::Result<(String, JoinHandle<String>)> {
    let body =
        format!(r#"{{"status": "success", "data": {{"result": [{{"values": [{values}]}}]}}}}"#);
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = format!("http://{}", listener.local_addr()?);
    let serve = move || {
        let (mut stream, _) = listener.accept().expect("a request");
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let request = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
        write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len())
            .expect("a client");
        request
    };
    Ok((address, thread::spawn(serve)))
}

#[test]
fn a_reply_that_ends_early_is_stale_and_every_option_reaches_the_server() {
    let folder = Folder::new();
    folder.write("headers", "X-Key: s3cret\n\n");
    let run = |command: &str| {
        let values = r#"[1700000010, "8"], [1700000040, "10"], [1700000070, "-1"]"#;
        let (address, request) = answer(values).unwrap();
        let table = folder.succeeds(&format!(
            "{command} --prometheus {address} --query up --since 1d --until 1700020000 \
             --aggregate mean --resolution 30s --missing=-1 --http-header X-Scope-OrgID:shop \
             --http-header @headers --format csv"
        ));
        (table, request.join().unwrap())
    };
    assert_eq!(column::<String>(&run("forecast --strategy hpa").0, "set_by"), ["stale"]);
    let (table, request) = run("inspect");
    assert_eq!(column::<f64>(&table, "max"), [9.0]);
    for part in ["step=30000ms", "x-scope-orgid: shop", "x-key: s3cret"] {
        assert!(request.contains(part), "{request}");
    }
}
