//! Calendars of events, as people save them.

use loadpred_core::{Result, time_zone};
use loadpred_io::ReadOptions;

fn read(text: &str) -> Result<Vec<String>> {
    let options = ReadOptions { zone: time_zone("Europe/Berlin")?, ..ReadOptions::default() };
    let calendar = options.read_events_from("plan", text.as_bytes())?;
    let line = |it: &loadpred_events::Event| {
        format!(
            "{} {} {} {} {:?} {:?} {}",
            it.name, it.start, it.end, it.series, it.factor, it.floor, it.ignore
        )
    };
    Ok(calendar.events().iter().map(line).collect())
}

#[test]
fn a_table_is_the_same_however_it_was_saved() -> Result<()> {
    let clean = read(
        "name,start,end,series,factor,floor,ignore\n\
         launch,2027-03-13T08:00:00Z,2027-03-13T12:00:00Z,web-*,2.5,,\n\
         test,2027-04-01T22:00:00Z,2027-04-02T22:00:00Z,,,0.25,true\n",
    )?;
    assert_eq!(
        clean[0],
        "launch 2027-03-13T08:00:00Z 2027-03-13T12:00:00Z web-* Some(2.5) None false"
    );
    for saved in [
        "\u{feff}Plan for spring\r\n\r\nNAME;Start;End;Series;Factor;Floor;Ignore;Notes\r\n;;;;;;;\r\n\
         test;02.04.2027;03.04.2027;;;0,25;WAHR;\r\nlaunch;13.03.2027 09:00;13.03.2027 13:00;web-*;2,5;;FALSCH;big, we hope\r\n",
        "ignore\tfloor\tfactor\tseries\tend\tstart\tname\n\t\t250%\t web-* \t3/13/2027 1:00 PM\t3/13/2027 9:00 AM\tlaunch\n\
         yes\t250m\t\t\t4/3/2027\t4/2/2027\ttest",
    ] {
        assert_eq!(read(saved)?, clean, "{saved}");
    }
    assert_eq!(read("name,start,end\n")?, [""; 0]);
    Ok(())
}

#[test]
fn a_fault_is_refused_with_its_line() {
    for (row, cause) in [
        ("b,2027-03-02,2027-03-01,", "not after its start"),
        ("b,2027-03-01,2027-03-02,0", "its factor is 0"),
        ("b,2027-03-01,2027-03-02,-2", "its factor is -2"),
        ("b,2027-03-01,2027-03-02,lots", "the factor \"lots\""),
        ("b,2027-03-01,2027-03-02,+50%", "the factor \"+50%\""),
        ("b,2027-03-01,,", "is not a date"),
        ("b,03/04/2027,04/04/2027,", "date_order"),
        (",2027-03-01,2027-03-02,", "no name"),
    ] {
        let refusal = read(&format!("name,start,end,factor\na,2027-01-01,2027-01-02,2\n{row}\n"))
            .unwrap_err()
            .to_string();
        assert!(refusal.starts_with("plan, line 3: ") && refusal.contains(cause), "{refusal}");
    }
    assert!(read("name,start,end,facter\n").is_err_and(|it| it.to_string().contains("\"facter\"")));
}

#[cfg(feature = "icalendar")]
mod icalendar {
    use super::*;

    fn read_events(events: &[&str]) -> Result<Vec<String>> {
        let events: String =
            events.iter().map(|it| format!("BEGIN:VEVENT\n{it}\nEND:VEVENT\n")).collect();
        read(
            &format!("BEGIN:VCALENDAR\nVERSION:2.0\n{events}END:VCALENDAR\n").replace('\n', "\r\n"),
        )
    }

    #[test]
    fn repeats_keep_their_local_time_and_follow_exceptions() -> Result<()> {
        let got = read_events(&[
            "UID:a\nSUMMARY:sale\nDTSTART;TZID=Eastern Standard Time:20270305T090000\nDURATION:PT2H\n\
             RRULE:FREQ=WEEKLY;COUNT=4\nEXDATE;TZID=America/New_York:20270312T090000\n\
             DESCRIPTION:Weekly\\nFactor: 3\\nseries: web",
            "UID:a\nSUMMARY:sale\nSEQUENCE:2\nRECURRENCE-ID;TZID=America/New_York:20270326T090000\n\
             DTSTART:20270327T130000Z\nDTEND:20270327T140000Z",
            "UID:b\nSUMMARY:off\nSTATUS:CANCELLED\nDTSTART;VALUE=DATE:20270401",
        ])?;
        assert_eq!(
            got,
            [
                "sale 2027-03-05T14:00:00Z 2027-03-05T16:00:00Z web Some(3.0) None false",
                "sale 2027-03-19T13:00:00Z 2027-03-19T15:00:00Z web Some(3.0) None false",
                "sale 2027-03-27T13:00:00Z 2027-03-27T14:00:00Z  None None false",
            ]
        );
        Ok(())
    }

    #[test]
    fn whole_days_are_local_and_one_endless_rule_leaves_room_for_another() -> Result<()> {
        let got = read_events(&[
            "UID:a\nSUMMARY:backup\nDTSTART:20270101T010000Z\nDURATION:PT1H\nRRULE:FREQ=DAILY",
            "UID:b\nSUMMARY:Thanksgiving\nDTSTART;VALUE=DATE:20261126\nRRULE:FREQ=YEARLY;BYMONTH=11;BYDAY=4TH",
        ])?;
        let wanted = "Thanksgiving 2027-11-24T23:00:00Z 2027-11-25T23:00:00Z  None None false";
        assert!(got.iter().any(|line| line == wanted));
        Ok(())
    }

    #[test]
    fn a_description_may_be_formatted() -> Result<()> {
        for description in
            ["Big<br>factor: 3<br/>Floor: 3rd", "<p><b>Factor:</b>&nbsp\\;3x</p>", "- factor = 3"]
        {
            let event =
                format!("SUMMARY:a\nDTSTART;VALUE=DATE:20270102\nDESCRIPTION:{description}");
            assert!(read_events(&[&event])?[0].ends_with("Some(3.0) None false"), "{description}");
        }
        Ok(())
    }

    #[test]
    fn a_fault_names_its_event_and_line() {
        for (fault, cause) in [
            ("DTSTART:20270102T000000Z\nDTEND:20270101T000000Z", "not after its start"),
            ("DTSTART;TZID=Mars/Olympus:20270102T000000\nDURATION:PT1H", "Mars/Olympus"),
        ] {
            let refusal =
                read_events(&[&format!("UID:a\nSUMMARY:odd\n{fault}")]).unwrap_err().to_string();
            assert!(
                refusal.starts_with("plan, line 4: the event \"odd\"") && refusal.contains(cause),
                "{refusal}"
            );
        }
        assert!(read("BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:20270102T000000Z\n").is_err());
    }
}
