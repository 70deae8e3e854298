//! What the name of a column says about it.

/// Words that spaces separate, and qualifiers that a name may have besides. `*` is any word.
#[derive(Clone, Copy)]
pub(crate) struct Words(&'static str, &'static str);

pub(crate) const TIME: Words = Words(
    "time timestamp timestamps ts t ds date datetime day hour minute epoch period unixtime zeit \
     zeitstempel zeitpunkt datum tag uhrzeit heure jour fecha hora tijd 时间 日期 日時",
    "stamp start unix utc gmt local usage event sample in s sec secs seconds ms millis us ns",
);
const TIME_HINT: Words = Words("at when created start end clock stamp unix utc x", "*");
pub(crate) const HOUR: Words = Words("hour stunde heure hora", "of day");
const KEY: Words = Words(
    "series key name label metric host hostname server node machine instance vm pod container \
     namespace service job task cluster region zone site type rack tenant device shard datacenter \
     location standort",
    "no nr num number code",
);
pub(crate) const REMARK: Words = Words(
    "note notes comment comments remark remarks description status unit units weekday day month \
     bemerkung kommentar einheit",
    "",
);
pub(crate) const VERSION: Words = Words("version ver revision commit sha", "*");
/// These may be versions, or services.
pub(crate) const BUILD: Words = Words("build release", "app no nr num number");
pub(crate) const ROW_NUMBER: Words = Words("index idx row no nr n id unnamed", "0");
/// The label of a row or a column that sums up the others.
pub(crate) const SUMMARY: Words = Words(
    "total totals subtotal grand sum average avg mean min max count summe gesamt mittelwert somme \
     totaal totale 合计 总计 合計 итого",
    "",
);
pub(crate) const LOAD: Words = Words("load it compute computing demand last 负载", "*");
pub(crate) const TOTAL: Words = Words("total facility consumption gesamt gesamtverbrauch", "*");
pub(crate) const PUE: Words = Words("pue effectiveness", "*");

impl Words {
    pub(crate) fn name(&self, name: &str) -> bool {
        let (Self(main, qualifiers), words) = (*self, words(name));
        let fits = |word: &String| qualifiers == "*" || has(main, word) || has(qualifiers, word);
        words.iter().any(|word| has(main, word)) && words.iter().all(fits)
    }
}

/// Whether a column with numbers the size of Unix times may have this name. Bytes have that size.
pub(crate) fn hints_at_time(name: &str) -> bool {
    Words(TIME.0, "*").name(name) || TIME_HINT.name(name) || name.to_lowercase().contains("time")
}

/// Whether it says which series a row belongs to.
pub(crate) fn is_key(name: &str) -> bool {
    KEY.name(name) || is_id(name)
}

pub(crate) fn is_id(name: &str) -> bool {
    words(name).last().is_some_and(|word| word == "id")
}

/// Whether `word` is in a list that spaces separate.
pub(crate) fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

/// The lower-case words of `host_id`, `Host ID` or `hostId`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}
