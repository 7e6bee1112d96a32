//! The words by which values, names and replies are recognised. English comes first in each list.

// Numbers

/// They say that the number after them is rounded.
pub(crate) const HEDGES: &[&str] = &[
    "about", "around", "approximately", "approx.", "roughly", "nearly", "almost", "some", "~", "≈",
    "environ", "etwa", "rund", "ca.", "circa", "unos", "aproximadamente", "ongeveer",
    "約", "およそ", "ほぼ",
];
/// The same, of the number before them.
pub(crate) const LATE_HEDGES: &[&str] = &["ほど", "程度", "前後", "くらい", "ぐらい", "近く", "弱"];
/// They say that the number after them is rounded down.
pub(crate) const FLOORS: &[&str] = &["over", "more than", "above", "at least"];
/// The same, of the number before them.
pub(crate) const LATE_FLOORS: &[&str] = &["+", "以上", "超", "余り", "強"];
pub(crate) const MINUS: &[&str] = &["minus ", "negative ", "マイナス", "氷点下", "零下"];
pub(crate) const SCALES: &[&str] = &[" thousand", " million", " billion", " trillion", "万", "億"];
/// From zero on.
pub(crate) const SMALL: &[&str] = &[
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
];
/// From twenty on.
pub(crate) const TENS: &[&str] = &["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
pub(crate) const ORDINALS: &[&str] = &[
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
    "eleventh", "twelfth",
];
pub(crate) const KANJI_DIGITS: &str = "〇一二三四五六七八九";
/// They number the parts of an answer, or of what it was given to read.
pub(crate) const PARTS: &[&str] = &[
    "step", "steps", "option", "passage", "passages", "paragraph", "tip", "method", "phase", "example", "source",
    "ステップ", "手順", "その", "案", "プラン",
];
/// A task with one of these asks for a count.
pub(crate) const HOW_MANY: &[&str] = &["how many", "the number of", "count the", "何件", "何個", "何人", "いくつ"];
/// A task with one of these asks for a sum.
pub(crate) const IN_TOTAL: &[&str] = &["in total", "the total", "altogether", "add up", "the sum of", "all together", "all up", "all told", "合計", "全部で"];
/// So does one that asks how much someone did one of these.
pub(crate) const MOUNTING_UP: &[&str] = &[
    "spend", "spent", "make", "made", "earn", "earned", "raise", "raised", "take", "taken", "pay", "paid",
    "receive", "received", "collect", "collected", "sell", "sold",
];
/// They label a whole, the part of it that is gone, and the rest.
pub(crate) const WHOLE: &[&str] = &["total", "bill", "cost", "costs", "price", "limit", "budget", "borrowed", "target", "allowed"];
pub(crate) const USED_UP: &[&str] = &["paid", "repaid", "deposit", "used", "spent", "saved", "raised", "taken", "put"];
pub(crate) const LEFT_OVER: &[&str] = &["left", "remaining", "owe", "owing", "owed", "outstanding", "balance", "short"];
/// They label a rate, which is none of those.
pub(crate) const RATES: &[&str] = &["per", "monthly", "weekly"];

/// They stand in a list, and are no items of it.
pub(crate) const AND_SO_ON: &str = "etc others more rest among finally lastly namely including respectively order \
    sure certainly yes okay well";

/// After these, "one" is no count.
pub(crate) const BEFORE_A_PRONOUN: &[&str] = &["each", "every", "which", "that", "this", "the", "no", "any"];

// Units

/// Where one spelling starts another, the longer comes first.
pub(crate) const UNITS: &[&[&str]] = &[
    &["°c", "° c", "degrees celsius", "degrees c", "degree celsius", "celsius", "度c"],
    &["°f", "° f", "degrees fahrenheit", "degrees f", "degree fahrenheit", "fahrenheit"],
    &["°", "degrees", "degree", "degrés", "grados", "gradi", "graus", "graden", "grad", "度"],
    &["%", "percent", "per cent", "pour cent", "por ciento", "per cento", "por cento", "prozent", "procent", "pct", "パーセント"],
    &["usd", "us$", "$", "dollars", "dollar", "米ドル", "ドル"],
    &["eur", "€", "euros", "euro", "ユーロ"],
    &["gbp", "£"],
    &["jpy", "¥", "yen", "円"],
    &["chf", "francs"],
    &["km/h", "kph", "kmh", "kilometers per hour", "kilometres per hour"],
    &["mph", "miles per hour"],
    &["m/s", "meters per second", "metres per second"],
    &["km", "kilometers", "kilometres", "kilometer", "kilometre", "キロメートル"],
    &["cm", "centimeters", "centimetres", "センチメートル", "センチ"],
    &["mm", "millimeters", "millimetres", "ミリメートル"],
    &["meters", "metres", "meter", "metre", "メートル"],
    &["miles", "mile", "mi", "マイル"],
    &["feet", "foot", "ft", "フィート"],
    &["inches", "inch", "インチ"],
    &["kg", "kilograms", "kilogram", "kilos", "キログラム"],
    &["mg", "milligrams", "ミリグラム"],
    &["grams", "grammes", "gramm", "gramos", "grammi", "gram", "グラム"],
    &["lb", "lbs"],
    &["oz", "ounces", "ounce"],
    &["ml", "milliliters", "millilitres", "ミリリットル"],
    &["liters", "litres", "liter", "litre", "リットル"],
    &["kb", "kib", "kilobytes"],
    &["mb", "mib", "megabytes"],
    &["gb", "gib", "gigabytes"],
    &["tb", "tib", "terabytes"],
    &["ms", "milliseconds", "ミリ秒"],
    &["seconds", "second", "secs", "sec", "秒間", "秒"],
    &["minutes", "minuten", "minutos", "minuti", "minute", "mins", "min", "分間", "分"],
    &["hours", "hour", "heures", "stunden", "horas", "hrs", "hr", "時間"],
    &["days", "day", "jours", "tagen", "tage", "días", "giorni", "dias", "dagen", "日間", "日"],
    &["weeks", "week", "semaines", "wochen", "semanas", "settimane", "weken", "週間"],
    &["months", "month", "か月", "ヶ月", "カ月", "ヵ月", "ケ月"],
    &["years", "year", "yrs", "年間", "年", "歳"],
];
/// Each sign, and the words that it may stand for.
pub(crate) const CURRENCY_SIGNS: &[&[&str]] = &[
    &["$", "usd", "dollar", "peso", "ドル"],
    &["€", "eur", "ユーロ"],
    &["£", "gbp", "pound", "sterling", "quid", "ポンド"],
    &["¥", "jpy", "yen", "yuan", "円", "元"],
];
/// Units of one letter, whose case matters.
pub(crate) const UNIT_LETTERS: &[(&str, &str)] =
    &[("C", "°c"), ("F", "°f"), ("m", "meters"), ("g", "grams"), ("L", "liters"), ("h", "hours")];
/// Units that stand before their number.
pub(crate) const LEADING_UNITS: &[&str] = &["$", "us$", "€", "£", "¥", "usd", "eur", "gbp", "jpy", "chf", "摂氏", "華氏"];

// Dates

/// What a table calls a row of totals, as patterns.
pub(crate) const ROW_OF_TOTALS: &[&str] = &[
    "(?:sub|grand|sous)?[ -]?totals?", "sum", "(?:zwischen|gesamt)?summe", "(?:ins)?gesamt", "(?:sub)?totale", "(?:sub)?totaal", "suma",
];

/// Each in English, French, German, Spanish, Italian, Portuguese and Dutch.
pub(crate) const MONTHS: [&[&str]; 12] = [
    &["january", "jan", "janvier", "januar", "enero", "gennaio", "janeiro", "januari"],
    &["february", "feb", "février", "februar", "febrero", "febbraio", "fevereiro", "februari"],
    &["march", "mar", "mars", "märz", "marzo", "março", "maart"],
    &["april", "apr", "avril", "abril", "aprile"],
    &["may", "mai", "mayo", "maggio", "maio", "mei"],
    &["june", "jun", "juin", "juni", "junio", "giugno", "junho"],
    &["july", "jul", "juillet", "juli", "julio", "luglio", "julho"],
    &["august", "aug", "août", "agosto", "augustus"],
    &["september", "sep", "sept", "septembre", "septiembre", "settembre", "setembro"],
    &["october", "oct", "octobre", "oktober", "octubre", "ottobre", "outubro"],
    &["november", "nov", "novembre", "noviembre", "novembro"],
    &["december", "dec", "décembre", "dezember", "diciembre", "dicembre", "dezembro"],
];

/// They can only mean the last by its date, or the first.
pub(crate) const LATEST: &[&str] = &["latest", "newest", "most recent", "most recently", "最新", "直近"];
pub(crate) const EARLIEST: &[&str] = &["earliest", "oldest", "最古"];
/// They ask for the record with the greatest amount, or the smallest.
pub(crate) const MOST: &[&str] =
    &["most", "highest", "largest", "biggest", "longest", "heaviest", "dearest", "priciest", "最大", "最高", "最多"];
pub(crate) const LEAST: &[&str] =
    &["least", "lowest", "smallest", "shortest", "lightest", "cheapest", "fewest", "最小", "最低", "最安"];
/// The winner has the most, unless a query shows otherwise.
pub(crate) const WINNING: &[&str] = &["who won", "won the", "winner"];
/// With these, the best is the highest.
pub(crate) const SCORING: &[&str] = &[
    "do best", "did best", "do worst", "did worst", "do the best", "do the worst", "score", "scored", "mark", "grade",
    "rated", "rating", "sold", "selling", "sales", "takings", "profit", "attendance", "turnout",
];
/// They ask for an end of the prices.
pub(crate) const BY_PRICE: &[&str] = &["cheapest", "dearest", "priciest", "expensive", "最安"];
/// They name a column of prices.
pub(crate) const PRICES: &[&str] = &["price", "cost", "fee", "quote", "rent", "charge", "total", "amount"];
/// With these, such a word is a bound, or its order may run either way.
pub(crate) const NO_EXTREMES: &[&str] = &["at least", "at most", "priority", "rank"];
/// They ask for an order by spelling.
pub(crate) const BY_SPELLING: &[&str] = &["alphabet", "a to z", "sort", "by name", "五十音", "名前順"];

// Ids and paths

pub(crate) const EXTENSIONS: &[&str] = &[
    "cfg", "conf", "cpp", "css", "csv", "db", "docx", "go", "html", "ini", "java", "jpg", "js", "json", "jsonl",
    "lock", "log", "md", "pdf", "png", "py", "rb", "rs", "sh", "sql", "toml", "ts", "tsv", "txt", "xlsx", "xml",
    "yaml", "yml", "zip",
];
/// They take a hyphen before an ordinary number, as in "mid-2020".
pub(crate) const PREFIXES: &[&str] = &["early", "late", "mid", "over", "post", "pre", "sub", "top", "under"];

// Names

/// They have a capital and name no place or person, or often stand before a name.
pub(crate) const CAPITALISED: &[&str] = &[
    "after", "and", "ask", "based", "before", "both", "but", "call", "celsius", "contact", "dear", "enjoy",
    "explore", "fahrenheit", "for", "from", "hello", "however", "mrs", "see", "start", "take", "the", "then",
    "this", "try", "visit", "when", "while", "with", "yes",
];
/// They end a weekday, a language, or a common noun in a title such as "Injection Vulnerability".
pub(crate) const COMMON_ENDINGS: &[&str] = &["day", "days", "ese", "ish", "tion", "tions", "ility", "ment", "ments"];
/// They make a plural or a people of a name.
pub(crate) const NAME_ENDINGS: &[&str] = &["s", "n", "ns", "an", "ans", "ian", "ians", "i", "is"];
/// Of languages that give every noun a capital, so that a capital marks no name.
pub(crate) const GERMAN: &[&str] = &["der", "das", "und", "ist", "sind", "nicht", "eine", "ein", "ihre", "wird", "für", "mit"];
/// They end the name of a place.
pub(crate) const PLACES: &[&str] = &[
    "公園", "庭園", "神社", "神宮", "大社", "美術館", "博物館", "水族館", "動物園", "空港", "タワー", "ツリー",
    "ヒルズ", "ホテル", "商店街", "温泉", "通り", "駅", "寺", "城",
];
/// They stand where a name would.
pub(crate) const NOT_NAMES: &[&str] = &[
    "国立", "都市", "国際", "主要", "最寄", "周辺", "近隣", "各地", "高級", "以下", "予定", "説明", "文字", "希望",
    "指定", "指示", "患者", "店員", "担当者", "日本", "天然",
];

// Labels and tools

pub(crate) const CONJUNCTIONS: &[&str] = &["and", "or", "than", "vs", "versus", "et", "und", "y", "e", "en", "と", "や"];
/// One clause may end at these, and another start.
pub(crate) const CLAUSE_JOINS: &[&str] = &[", ", "; ", " and ", " but ", " while ", " whereas ", "、"];
pub(crate) const AUXILIARIES: &[&str] = &["has", "have", "had", "is", "are", "was", "were"];
/// They may stand between one of those and its word. The "t" is that of "hasn't".
pub(crate) const AFTER_AN_AUXILIARY: &[&str] = &["not", "t", "no", "yet", "already", "still", "been", "a", "an"];
/// They say "has not paid".
pub(crate) const OWING: &[&str] = &["owe", "owes"];
/// With one of these, a sentence may say one thing of some records, and the opposite of others.
pub(crate) const CONTRASTS: &[&str] =
    &["but", "while", "whereas", "except", "other than", "apart from", "besides", "unlike", "among"];
/// They say that a value stands for a thing, and not for which.
pub(crate) const KEYS: &[&str] = &["id", "key", "code", "number", "no", "nr", "num", "ref", "name"];
/// They say what kind of value a label has, and not which.
pub(crate) const KINDS: &[&str] = &["date", "day", "time", "amount", "value"];
/// They name a parameter whose value the model must word itself.
pub(crate) const FREE_TEXT: &[&str] = &[
    "query", "q", "question", "text", "pattern", "expression", "keyword", "term", "prompt", "task", "topic", "sql", "script",
];
/// They start the name of a tool that looks something up.
pub(crate) const READING_VERBS: &[&str] = &["get", "list", "find", "fetch", "look", "lookup", "up", "read", "show", "check", "by", "info", "detail"];
/// They start the name or the description of a tool that changes something.
pub(crate) const ACTING_VERBS: &[&str] = &[
    "add", "append", "apply", "approve", "archive", "assign", "book", "buy", "cancel", "change", "charge", "clear",
    "close", "commit", "create", "delete", "deploy", "disable", "drop", "edit", "email", "enable", "escalate",
    "execute", "insert", "install", "kill", "mark", "merge", "modify", "move", "notify", "pay", "place", "post",
    "publish", "purge", "push", "reboot", "refund", "reject", "remove", "rename", "renew", "reorder", "replace",
    "reschedule", "reserve", "reset", "restart", "revoke", "run", "save", "send", "set", "ship", "start", "stop",
    "submit", "transfer", "update", "upload", "write", "activate", "block", "confirm", "deactivate", "destroy", "erase",
    "grant", "invite", "lock", "pause", "register", "restore", "resume", "schedule", "sell", "subscribe", "suspend",
    "terminate", "toggle", "trigger", "turn", "unblock", "uninstall", "unlock", "unsubscribe", "wipe", "withdraw",
];
/// They say nothing of a text's subject.
pub(crate) const COMMON: &[&str] = &[
    "a", "about", "also", "an", "and", "are", "as", "at", "be", "been", "being", "but", "by", "can", "could", "did",
    "do", "does", "for", "from", "had", "has", "have", "he", "her", "his", "how", "i", "if", "in", "into", "is",
    "it", "its", "many", "me", "much", "my", "of", "on", "or", "our", "s", "she", "so", "than", "that", "the",
    "their", "them", "there", "these", "they", "this", "those", "to", "was", "we", "were", "what", "when", "where",
    "which", "who", "whom", "whose", "why", "will", "with", "would", "you", "your",
];

// Questions

pub(crate) const OPEN_QUESTIONS: &[&str] =
    &["who", "whom", "whose", "what", "which", "when", "where", "why", "how", "誰", "何", "いつ", "どこ", "なぜ"];
/// People ask for these with no verb, as in "price of the shed".
pub(crate) const FACTS: &[&str] = &["name", "number", "date", "time", "price", "cost", "size", "address", "code", "password"];
/// They ask what an agent remembers.
pub(crate) const RECALLING: &str = "remember recall memory know told";
/// They ask for some out of many.
pub(crate) const SELECTING: &[&str] = &["who", "which"];
/// With these a question may be about only some of those.
pub(crate) const NARROWING: &[&str] =
    &["and", "or", "but", "of", "in", "on", "from", "with", "among", "since", "before", "after", "else", "first", "last"];
/// With these a question may name its own answer.
pub(crate) const CHOOSING: &[&str] =
    &["or", "between", "which", "vs", "どちら", "どっち", "どれ", "中で", "うち", "もっと", "方が"];
/// They say what kind of answer is wanted or where to look, and not what about.
pub(crate) const ASKING: &str = "long often far old time year day date name called kind type number get got say tell please \
    page site file document about mention list still yet hasn haven isn aren wasn doesn didn t";

// Replies

/// What models write in place of null.
pub(crate) const NOTHING: &[&str] = &["", "null", "none", "nothing", "na", "no", "false", "なし"];
/// What they write in place of naming what is needed.
pub(crate) const SOMETHING: &[&str] = &["yes", "true", "はい", "あり"];
/// The blank in a prompt's example, copied.
pub(crate) const BLANKS: &[&str] = &["…", "..."];
pub(crate) const YES: &[&str] = &["yes", "oui", "ja", "sí", "sim", "はい"];
pub(crate) const NO: &[&str] = &["no", "non", "nein", "não", "nee", "いいえ"];
pub(crate) const NEGATIONS: &[&str] = &["not", "cannot", "never", "no", "unable", "unknown"];
/// Beside a negation, they say that the writer does not know.
pub(crate) const KNOWING: &[&str] = &[
    "information", "know", "detail", "mention", "mentioned", "specify", "specified", "stated", "determine", "determined",
];
/// With these, such a clause is a rule or a reservation.
pub(crate) const NO_PLEAS: &[&str] = &["must", "should", "unless", "though", "although"];
/// These also say that the writer does not know. A model means by them what it was shown.
pub(crate) const SHOWN: &[&str] = &["provided document", "provided file", "provided result", "provided text", "text does"];
/// These say so whatever stands beside them.
pub(crate) const PLEAS: &[&str] = &[
    "I don't have access", "I do not have access", "I can't access", "I cannot access", "unrelated to your",
];
/// They say that the word after them does not hold yet.
pub(crate) const PENDING: &[&str] = &["to be", "will be", "until", "once"];
/// They deny the word before them.
pub(crate) const LATE_NEGATIONS: &[&str] = &["ではありません", "ではない", "ではなく", "じゃない"];
/// With these a model makes a note of what a person said.
pub(crate) const OF_A_NOTE: &str = "user prefers likes wants named said";
/// With these an answer only frames what it says.
pub(crate) const FRAMING: &str = "yes no according based answer passage document text source mentioned provided stated \
    says called known named";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_spelling_means_two_things() {
        for lists in [UNITS, &MONTHS] {
            let mut all = lists.concat();
            all.sort_unstable();
            assert_eq!(all.windows(2).find(|pair| pair[0] == pair[1]), None);
        }
    }
}
