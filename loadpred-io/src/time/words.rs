//! The words that a date may have, in English and the larger languages of Western Europe.

/// A word is a month if it is three letters or more of one of these names.
pub(super) const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février fevrier febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
];

/// A word is a weekday if it is two letters or more of one of these.
pub(super) const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday \
    montag dienstag mittwoch donnerstag freitag samstag sonntag \
    lundi mardi mercredi jeudi vendredi samedi dimanche";

pub(super) const HALVES: [&str; 2] = ["am a.m 上午 午前 오전", "pm p.m 下午 午後 오후"];
pub(super) const FILLERS: &str = "t st nd rd th of at de à um uhr 年 月 日 년 월 일";

/// Hours east of UTC. CST, IST and BST each stand for several offsets, so they are left out.
pub(super) const ZONES: [(i32, &str); 10] = [
    (0, "z utc gmt wet"),
    (1, "cet mez west"),
    (2, "cest mesz eet"),
    (3, "eest"),
    (9, "jst kst"),
    (-4, "edt"),
    (-5, "est cdt"),
    (-6, "mdt"),
    (-7, "mst pdt"),
    (-8, "pst"),
];
