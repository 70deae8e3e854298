//! What the name of a column says about it.

const TIME: &str = "time timestamp timestamps ts t ds date datetime day hour minute epoch period \
    unixtime zeit zeitstempel zeitpunkt datum tag uhrzeit heure jour fecha hora tijd 时间 日期 日時";
const TIME_QUALIFIERS: &str =
    "stamp start unix utc gmt local usage event sample in s sec secs seconds ms millis us ns";
const TIME_HINTS: &str = "at when created start end clock stamp unix utc x";

const KEY: &str = "series key name label metric host hostname server node machine instance vm pod \
    container namespace service job task cluster region zone site type rack tenant device shard \
    datacenter location standort";
const KEY_QUALIFIERS: &str = "no nr num number code";

const REMARK: &str = "note notes comment comments remark remarks description status unit units \
    weekday day month bemerkung kommentar einheit";

const VERSION: &str = "version ver release revision rev build commit sha hash image";

const ROW_NUMBER: &str = "index idx row no nr n id unnamed 0";

const SUMMARY: &str = "total totals subtotal grand sum average avg mean min max count \
    summe gesamt mittelwert somme totaal totale 合计 总计 合計 итого";

const LOAD: &str = "load it compute computing demand last 负载";
const TOTAL: &str = "total facility consumption gesamt gesamtverbrauch";

pub(crate) const EXTENSION: &str = "csv tsv txt json parquet";

pub(crate) fn is_time(name: &str) -> bool {
    is_one_of(name, TIME, TIME_QUALIFIERS)
}

/// Whether a column with numbers the size of Unix times may have this name. Bytes have that size.
pub(crate) fn hints_at_time(name: &str) -> bool {
    let hints = |word: &String| has(TIME, word) || has(TIME_HINTS, word) || word.contains("time");
    words(name).iter().any(hints)
}

pub(crate) fn is_hour(name: &str) -> bool {
    is_one_of(name, "hour stunde heure hora", "of day")
}

/// Whether it says which series a row belongs to.
pub(crate) fn is_key(name: &str) -> bool {
    is_one_of(name, KEY, KEY_QUALIFIERS) || is_id(name)
}

pub(crate) fn is_id(name: &str) -> bool {
    words(name).last().is_some_and(|word| word == "id")
}

pub(crate) fn is_remark(name: &str) -> bool {
    is_one_of(name, REMARK, "")
}

/// Whether it says which software ran. Even as a number, that is no load.
pub(crate) fn is_version(name: &str) -> bool {
    words(name).last().is_some_and(|word| has(VERSION, word))
}

/// Whether a column that counts the rows may have this name.
pub(crate) fn is_row_number(name: &str) -> bool {
    words(name).iter().all(|word| has(ROW_NUMBER, word))
}

/// Whether it labels a row or a column that sums up the others.
pub(crate) fn is_summary(name: &str) -> bool {
    is_one_of(name, SUMMARY, "")
}

/// Whether it names a site's computing load.
pub(crate) fn is_load(name: &str) -> bool {
    words(name).iter().any(|word| has(LOAD, word))
}

/// Whether it names a site's total consumption.
pub(crate) fn is_total(name: &str) -> bool {
    words(name).iter().any(|word| has(TOTAL, word)) && !is_load(name) && !is_pue(name)
}

/// Whether it names a site's total consumption divided by its load.
pub(crate) fn is_pue(name: &str) -> bool {
    words(name).iter().any(|word| has("pue effectiveness", word))
}

/// Whether `word` is in a list that spaces separate.
pub(crate) fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

/// Whether `name` has one of the `main` words, and otherwise only `qualifiers`.
fn is_one_of(name: &str, main: &str, qualifiers: &str) -> bool {
    let words = words(name);
    words.iter().any(|word| has(main, word))
        && words.iter().all(|word| has(main, word) || has(qualifiers, word))
}

/// The lower-case words of `host_id`, `Host ID` or `hostId`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(name.len());
    let mut after_lower = false;
    for letter in name.chars() {
        if after_lower && letter.is_uppercase() {
            spaced.push(' ');
        }
        after_lower = letter.is_lowercase();
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}
