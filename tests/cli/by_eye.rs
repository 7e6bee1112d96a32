//! What a model reads off a table or a list by eye is held against the rows.

use crate::support::club::{club, pick};
use crate::support::shop::{complete, needs, no_call, schema_name};
use crate::support::*;

fn query(query: &str) -> Response {
    value(json!({"query": query}))
}

/// The claims of `answer` that the result of `call` does not bear out.
fn unsupported(test: &Test, task: &str, call: Response, answer: &str) -> Vec<Value> {
    let flags = [task, "--json", "--set", "agents.Assistant.grounding=warn"];
    let ran = test.then([call, complete(), text(answer)]).run_with(&flags).json();
    ran["unsupported"].as_array().into_iter().flatten().map(|it| it["text"].clone()).collect()
}

#[test]
fn a_total_is_not_answered_by_its_parts_though_a_note_is_found_first() {
    let search = pick("search", json!({"query": "fee total owed"}));
    let parts = text("Ada 45, Cy 60 and Di 30.");
    club()
        .file("about.txt", "The fee total that is owed is kept in the list.")
        .then([search, complete(), parts, value(json!({"query": null})), no_call()])
        .run_with(&["What is the total of the fees?"])
        .exit(3)
        .sent(3, "CREATE TABLE members");
}

#[test]
fn a_total_is_worked_out_over_the_whole_file() {
    for slip in ["45 + 45 + 60 = 150.", "They add up to 60.", "They add up to 175."] {
        let sum = query("SELECT sum(fee) FROM members");
        club()
            .then([complete(), text(slip), sum, text("They add up to 180.")])
            .run_with(&["What do the fees in members.csv add up to?"])
            .exit(0)
            .sent(0, "Di,5,30")
            .stdout("They add up to 180.\n");
    }
}

#[test]
fn a_total_is_of_the_table_that_is_named_for_it_however_a_query_spells_that() {
    for from in ["van.trip log", "'van/trip log.csv'", "van_trip_log", "trip_log"] {
        let search = pick("search", json!({"query": "June gas bills miles"}));
        let sum = query(&format!("SELECT sum(miles) FROM {from}"));
        club()
            .file("gas bills.csv", "month,amount\nMay,31\nJune,28\n")
            .file("van/trip log.csv", "place,miles\nLeeds,26\nYork,38\nHull,14\n")
            .then([search, complete(), text("It is 80."), sum, text("It is 78.")])
            .run_with(&["Total miles of the trips in June?"])
            .stdout("It is 78.\n");
    }
}

#[test]
fn a_list_that_a_search_finds_is_counted_and_a_files_name_is_no_count() {
    let search = pick("search", json!({"query": "kale seeds October"}));
    let count = query("SELECT count(*) FROM seeds");
    club()
        .then([search, complete(), text("There are 10 seeds."), count, text("There are 5 seeds.")])
        .run_with(&["How many seeds are there?"])
        .exit(0)
        .stderr_has("5 = SELECT count(*) FROM seeds");
}

#[test]
fn rows_that_a_query_types_in_are_not_counted() {
    let typed = query("SELECT count(*) FROM (SELECT 'beetroot' UNION SELECT 'carrot')");
    let read = query("SELECT count(*) FROM seeds");
    club()
        .then([complete(), text("There are 4."), typed, read, text("There are 5.")])
        .run_with(&["How many seeds are in seeds.txt?"])
        .exit(0)
        .sent(3, "it must select FROM seeds");
}

#[test]
fn a_number_that_stands_in_a_list_is_not_taken_for_its_length() {
    club()
        .then([complete(), text("At most two water butts.")])
        .run_with(&["How many water butts does rules.txt allow?"])
        .exit(0);
}

#[test]
fn a_list_is_no_answer_to_how_many() {
    let test = club().model(|request| match schema_name(request) {
        "" => text("There are carrot, chard and kale."),
        "review" => complete(),
        _ => value(json!({"query": null, "tool": "none"})),
    });
    test.run_with(&["How many seeds are in seeds.txt?"]).exit(3).stdout_has("Not found");
}

#[test]
fn an_item_that_the_list_lacks_is_unsupported() {
    for (answer, invented) in [
        ("They are: beetroot, carrot, cherry, kale and leek.", vec!["cherry"]),
        ("Seeds:\n1. Beetroot\n2. Carrot\n3. Kale\n4. sweet pea", vec!["sweet pea"]),
        ("Sure, beetroot, carrot, chard and kale.", vec![]),
        ("Roots\n- beetroot\n- carrot\n- chard\n- kale\nHappy planting!", vec![]),
        ("You have beetroot, carrot, chard, kale, leeks, etc.", vec![]),
    ] {
        let read = pick("files_read", json!({"path": "seeds.txt"}));
        assert_eq!(unsupported(&club(), "List my seeds.", read, answer), invented, "{answer}");
    }
}

const QUOTES: &str =
    "firm,trade,price\nAlder,roofer,900\nBirch,roofer,750\nCedar,glazier,300\nDeal,roofer,820\n";

/// It searches, and then gives these replies.
fn asked_of(table: &str, question: &str, replies: Vec<Response>) -> Ran {
    let search = pick("search", json!({"query": table.lines().nth(1)}));
    let replies = [search, complete()].into_iter().chain(replies);
    club().file("table.csv", table).then(replies).run_with(&[question])
}

#[test]
fn the_cheapest_is_the_record_with_the_least() {
    let question = "Which roofer is cheapest?";
    asked_of(QUOTES, question, vec![text("Birch, at 750.")]).exit(0).calls(3);

    let least = || query("SELECT min(price) FROM `table` WHERE trade = 'roofer'");
    for slip in ["Deal, at 820.", "It is 820."] {
        asked_of(QUOTES, question, vec![text(slip), least(), text("Birch, at 750.")])
            .exit(0)
            .sent(4, "it is Birch, 750")
            .stdout("Birch, at 750.\n");
    }
    let with_trade =
        query("SELECT trade, price FROM `table` WHERE trade = 'roofer' ORDER BY price LIMIT 1");
    let replies = vec![text("Of the roofers, Alder."), with_trade, text("Birch.")];
    asked_of(QUOTES, "Which of the roofers is cheapest?", replies)
        .exit(0)
        .sent(4, "it is Birch, 750");

    for unsound in ["SELECT firm FROM `table` WHERE price = 820", "SELECT max('Deal')"] {
        asked_of(QUOTES, question, vec![text("Deal."), query(unsound), no_call()]).exit(3);
    }
}

#[test]
fn the_cheapest_in_a_list_of_notes_is_worked_out_too() {
    let notes =
        "Vans\n\nAlder: 7 seats, £90\nBirch: 12 seats, £75\nCedar: 9 seats, £80, with a ramp";
    let asked = |question, replies: Vec<Response>| {
        let start = [pick("search", json!({"query": "vans"})), complete()];
        club().file("vans.txt", notes).then(start.into_iter().chain(replies)).run_with(&[question])
    };
    let least = query("SELECT name FROM vans ORDER BY price_gbp LIMIT 1");
    asked("Which van is cheapest?", vec![text("Alder, at £90."), least, text("Birch.")])
        .stdout("Birch.\n");
    let with_a_ramp = query("SELECT name FROM vans WHERE notes LIKE '%ramp%' ORDER BY price_gbp");
    asked("Which van with a ramp is cheapest?", vec![text("Cedar."), with_a_ramp]).exit(0);
    asked("Which van has the fewest seats?", vec![text("Alder.")]).exit(0);
}

#[test]
fn the_worst_is_the_lowest_mark() {
    let search = pick("search", json!({"query": "marks"}));
    let lowest = query("SELECT name FROM school/term marks.txt ORDER BY number");
    club()
        .file("school/term marks.txt", "Art - 78\nLatin - 69\nMusic - 88\n")
        .then([search, complete(), text("Art, with 78."), lowest, text("Latin.")])
        .then([value(json!({"answer": "Art"}))])
        .run_with(&["Which exam did I do worst in?"])
        .stdout("Latin.\n");
}

/// It reads a page of prices from each of these lines, and then gives these replies.
fn asked_of_a_page(question: &str, lines: &[u8], replies: Vec<Response>) -> Ran {
    let page = "<h1>Kit</h1><table><tr><th>Item<th>Price<tr><td>Rain coat<td>$46\
        <tr><td>Hat<td>$16<tr><td>Gym bag<td>$27</table>";
    let test = club().route("/kit", raw(200, page.to_owned()).header("Content-Type", "text/html"));
    let url = test.server.url("/kit");
    let site = format!("site={}", test.server.url("").replace("http://", ""));
    let again = lines
        .iter()
        .flat_map(|line| [needs("more"), pick("fetch", json!({"url": url, "from_line": line}))]);
    let reading = [value(json!({"url": url}))].into_iter().chain(again).chain([complete()]);
    test.then(reading.chain(replies)).run_with(&[&format!("{question} {url}"), "--input", &site])
}

#[test]
fn a_row_is_named_by_its_first_cell_in_any_case() {
    let answer = "A rain coat is $46 and a hat is $16, so $62.";
    asked_of_a_page("What are a coat and a hat?", &[], vec![text(answer)]).exit(0).calls(3);
}

#[test]
fn a_page_that_is_read_twice_counts_once() {
    let replies = vec![text("It is $80."), query("SELECT sum(Price) FROM fetch")];
    asked_of_a_page("What is the whole kit?", &[2], replies).stdout("It is $89.\n");
}

#[test]
fn what_was_spent_is_a_total_if_many_rows_fit() {
    let spent = "item,kind,amount\nMay hire,hall,264.00\nTea,food,19.00\nJune hire,hall,308.00\n";
    let sum = query("SELECT sum(amount) FROM `table` WHERE kind = 'hall'");
    let replies = vec![text("It was 308.00."), sum, text("It was 572.")];
    asked_of(spent, "How much have we spent on the hall?", replies).stdout("It was 572.\n");

    let question = "How much did we spend on tea?";
    let reading = |amount: &str| value(json!({"answer": amount}));
    asked_of(spent, question, vec![text("19.00."), reading("19")]).exit(0);
    asked_of(spent, question, vec![text("19.00."), reading("27.00"), no_call()]).exit(3);
}

#[test]
fn a_query_may_show_that_another_record_is_meant() {
    let second = query("SELECT firm FROM `table` ORDER BY price LIMIT 1 OFFSET 1");
    let replies = vec![text("Birch."), second, value(json!({"answer": "Birch"}))];
    asked_of(QUOTES, "Which is second cheapest?", replies).exit(0);
}

#[test]
fn the_most_may_be_of_sums_and_a_column_of_one_value_has_no_ends() {
    let spent = "name,year,spent\nAda,2026,40\nAda,2026,45\nBob,2026,60\n";
    let question = "Who spent the most?";
    let grouped = query("SELECT name, sum(spent) FROM `table` GROUP BY name ORDER BY 2 DESC");
    asked_of(spent, question, vec![text("Ada."), grouped]).exit(0).calls(4);
    let by_row = query("SELECT name FROM `table` ORDER BY spent DESC LIMIT 1");
    asked_of(spent, question, vec![text("Ada."), by_row, no_call()]).exit(3);
}

#[test]
fn the_first_rows_of_a_long_table_do_not_show_its_cheapest() {
    let rows: String = (0..900).map(|row| format!("Firm{row},roofer,{}\n", 2000 - row)).collect();
    asked_of(&format!("{QUOTES}{rows}"), "Which is cheapest?", vec![text("Cedar."), no_call()])
        .exit(3);
}

#[test]
fn a_number_must_be_in_the_row_and_the_column_that_its_clause_names() {
    let sales = "month,eggs,honey,total\nJune,135,44,190\nJuly,150,231,395\n";
    for (answer, misplaced) in [
        ("Egg sales in July were 231.", vec!["231"]),
        ("Egg sales in July were 135.", vec!["135"]),
        ("Egg sales in July were 150.", vec![]),
        ("July had 150 in eggs, and 231 besides.", vec![]),
        ("July had 150 eggs out of 395.", vec![]),
        ("July had more than eggs: 231 in honey.", vec![]),
        ("In total July had 231 of those.", vec![]),
    ] {
        let read = pick("files_read", json!({"path": "sales.csv"}));
        for call in [read, pick("search", json!({"query": "eggs"}))] {
            let test = club().file("sales.csv", sales);
            assert_eq!(unsupported(&test, "Report on July.", call, answer), misplaced, "{answer}");
        }
    }
}

#[test]
fn a_row_is_named_by_its_first_words_though_a_date_comes_before() {
    let meals = "date,place,amount\n2/9,Waffle place,38.50\n2/10,Pho Saigon,46.25\n";
    let read = pick("files_read", json!({"path": "meals.csv"}));
    let answer = "It was 38.50 at Waffle place then 46.25 at Pho Saigon.";
    assert_eq!(unsupported(&club().file("meals.csv", meals), "List them.", read, answer), [""; 0]);
}

#[test]
fn what_is_left_is_the_whole_less_what_is_gone() {
    let asked = |note: &str, replies: Vec<Response>| {
        let start = [pick("search", json!({"query": "van"})), complete()];
        let test = club().file("van.txt", note);
        test.then(start.into_iter().chain(replies)).run_with(&["What is left on the van?"])
    };
    let (note, rest) = ("Total 9400\nPaid so far 6125\n", || text("It is 3275."));
    asked(note, vec![rest()]).exit(0).stderr_has("9400 − 6125");
    asked(&format!("{note}Left to do: paint"), vec![text("The paint.")]).stdout("The paint.\n");
    asked(note, vec![text("It is 9400."), rest()]).stdout("It is 3275.\n");

    let more = format!("{note}Gave them 275 on Friday");
    let replies = vec![text("It is 9400."), query("SELECT 9400 - 6125 - 275"), text("It is 3000.")];
    asked(&more, replies).stdout("It is 3000.\n");
    asked(&more, vec![text("It is 6125."), query("SELECT 6125"), no_call()]).exit(3);
    asked(&format!("{note}Left with interest: 3400"), vec![text("It is 3400.")]).exit(0);
}

#[test]
fn how_many_may_be_a_cell() {
    let stock = "item,stock\nspade,7\nhose,2\nrake,4\n";
    asked_of(stock, "How many spades are in stock?", vec![text("7 spades.")]).exit(0).calls(3);
}

#[test]
fn a_list_in_json_is_a_whole_file_too() {
    let fees = json!([{"name": "Ada", "fee": 45}, {"name": "Bo", "fee": 60}]).to_string();
    let sum = query("SELECT sum(fee) FROM fees");
    club()
        .file("fees.json", fees)
        .then([complete(), text("They add up to 60."), sum, text("They add up to 105.")])
        .run_with(&["What do the fees in fees.json add up to?"])
        .stdout("They add up to 105.\n");
}

#[test]
fn who_is_or_is_not_so_is_held_against_each_record() {
    let by_word = "name,dues\nAda,paid\nBob,owing\nCyd,paid\nDee,owing\n";
    let by_yes = "name,has_paid\nAda,yes\nBob,no\nCyd,Y\nDee,\n";
    for (question, answer, outsiders) in [
        ("Who hasn't paid?", "Bob and Dee have not paid.", vec![]),
        ("Who hasn't paid?", "Bob, Cyd and Dee have not paid.", vec!["Cyd"]),
        ("Who hasn't paid?", "These have not yet paid:\n- Ada\n- Bob", vec!["Ada"]),
        ("Who hasn't paid?", "Bob and Dee. Ada has paid.", vec![]),
        ("Who hasn't paid?", "Ada did, but not Bob.", vec![]),
        ("Who hasn't paid?", "Bob and Dee have not paid (Ada and Cyd have).", vec![]),
        ("Who has paid?", "Ada and Bob.", vec!["Bob"]),
        ("Who has paid?", "Ada and Cyd have paid. Bob and Dee still owe.", vec![]),
        ("Who has paid?", "Paid:\n- Ada\n- Cyd\n\nNot paid:\n- Bob\n- Dee", vec![]),
        ("Does anyone owe me? Who?", "Bob and Cyd still owe you.", vec!["Cyd"]),
        ("Who owes?", "Bob and Dee. Ada does not owe.", vec![]),
        ("Who needs to get paid?", "Bob and Dee.", vec![]),
    ] {
        for table in [by_word, by_yes] {
            let read = pick("files_read", json!({"path": "dues.csv"}));
            let test = club().file("dues.csv", table);
            assert_eq!(
                unsupported(&test, question, read, answer),
                outsiders,
                "{answer} of {table}"
            );
        }
    }
}

#[test]
fn asked_just_who_an_answer_must_name_them_all() {
    let dues =
        "name,voice,paid\nAda Lee,alto,yes\nBob Orr,bass,no\nCyd Poe,alto,no\nDee Roy,bass,yes\n";
    let both = || text("Bob and Cyd.");
    for slip in ["Bob.", "Bob Orr, Cyd Poe and Dee Roy."] {
        let ran = asked_of(dues, "Who hasn't paid?", vec![text(slip), both()]);
        ran.stdout("Bob and Cyd.\n").sent(3, "it is Bob Orr, Cyd Poe.");
    }
    asked_of(dues, "Who hasn't paid?", vec![text("Bob and Cyd have not paid.")]).exit(0).calls(3);
    asked_of(dues, "Who hasn't paid, bass voices?", vec![text("Bob.")]).exit(0);
}

#[test]
fn a_currency_that_no_source_names_is_left_out() {
    let script = "Alder: awk '{print $1}' gives $900, or R$900.";
    let ran = asked_of(QUOTES, "Show the price of Alder.", vec![text(script)]);
    ran.stdout_has("Alder: awk '{print $1}' gives 900, or R$900.");
    for (header, printed) in [("price", "900"), ("price_usd", "$900"), ("price ($)", "$900")] {
        let table = QUOTES.replace("price", header);
        asked_of(&table, "What is the price of Alder?", vec![text("It is $900.")])
            .exit(0)
            .stdout(&format!("It is {printed}.\n"));
    }
}
