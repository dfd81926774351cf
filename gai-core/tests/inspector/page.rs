//! The page, used as a person would.

use crate::browser::Browser;
use crate::game::*;
use gai_core::prelude::*;
use serde_json::json;

#[test]
fn a_person_finds_a_guard_asks_why_and_changes_its_mind() {
    let (engine, Cast { player, lookout, sleeper }) = guardhouse();
    let (mut ai, inspector, _) = in_background(engine);
    let Some(page) = Browser::open(&inspector.address()) else { return };

    page.sees("#found", "3 found");
    page.type_into("#search", "guard warned=true");
    page.sees("#found", "1 found");
    page.click("#cells a");
    page.sees("#cell-title", &sleeper.to_string());
    page.sees("[data-row='warned$timestamp']", "s left");
    page.click("#values [data-row=alert] a");
    page.sees("#why", &format!("{player}'s pos = [0.0,0.0]"));
    page.click("#values [data-row=warned] a");
    page.sees("#why", &format!("set by {lookout}'s warn"));
    page.click("#why .dim a");
    page.sees("#cell-title", &lookout.to_string());

    page.click("#pause");
    page.sees("#state", "paused");
    page.click("[data-row=health] button");
    page.type_into("#editor-json", "\"weak\"\n");
    page.sees("#editor-error", "`health` holds u32");
    page.type_into("#editor-json", "20\n");
    page.sees("#values [data-row=health]", "20");
    let before = ai.snapshot();
    assert_eq!(before.get(lookout, SHOOT), Some(true));
    page.click("#step");
    page.sees("#values [data-row=shoot]", "false");
    page.sees("#clock", &format!("iteration {} ", before.iteration() + 1));

    page.click("[data-row=shoot] button");
    page.type_into("#editor-json", "true\n");
    page.sees("#values [data-row=shoot]", "pinned");
    page.click("[data-row=serial] button");
    page.type_into("#editor-json", "18446744073709551615\n");
    page.sees("#values [data-row=serial]", "18446744073709551615");
    assert_eq!(ai.sync_and_wait().unwrap().get(lookout, SHOOT), Some(true));
    page.click("[data-row=shoot] [data-action=unpin]");
    page.sees("[data-row=shoot] [data-action=pin]", "pin");
    page.click("#pause");
    page.sees("#state", "running");

    page.click("#tab-functions");
    page.sees("#graph path", "shoot reads player_visible");
    page.sees("#costs [data-row=warn]", "guard");
    page.click("#tab-timeline");
    ai.remove(lookout);
    ai.sync();
    page.sees("#values", "This cell is gone");
    page.click("#timeline [data-row=health] a:last-child");
    page.sees("#why", "health = 20 set by the game");

    drop(inspector);
    page.sees("#notice", "cannot be reached");
    page.assert_no_errors();
}

#[test]
fn names_and_values_are_never_markup() {
    const MARKUP: &str = "\"'><img src=x onerror=document.title=1>";
    const TYPE: CellType = CellType::new("<img src=type onerror=document.title=1>");
    const NAME: Input<String> = Input::new("<img src=name onerror=document.title=1>");
    const ECHO: Output<String> = Output::new("<script>document.title=1</script>");
    const MOTTO: Global<String> = Global::new("<img src=global>");
    let mut rules = Rules::new();
    rules.global(MOTTO, MARKUP.into());
    (rules.on(TYPE).value(POS, Vec2::ZERO).value(NAME, MARKUP.into()))
        .define(ECHO, |cell| cell.get(NAME) + cell.global(MOTTO).as_str())
        .act("<img src=act>", |_| panic!("{MARKUP}"));
    let mut engine = rules.build().unwrap();
    engine.spawn(TYPE).id();
    let inspector = engine.inspect().unwrap();
    let _ai = engine.run_in_background(TICK);
    let Some(page) = Browser::open(&inspector.address()) else { return };

    let shown = &MARKUP[1..];
    page.sees("#legend", TYPE.name());
    page.sees("#cells", shown);
    page.click("#cells a");
    page.sees("#values", NAME.name());
    page.click("#values a");
    page.sees("#why", shown);
    for (tab, text) in
        [("timeline", shown), ("functions", ECHO.name()), ("globals", shown), ("faults", MARKUP)]
    {
        page.click(&format!("#tab-{tab}"));
        page.sees(&format!("#{tab}"), text);
    }
    page.type_into("#search", "\"<img src=search>\"=1");
    page.sees("#list-error", "no value is called");
    page.click("#values button");
    page.sees("#editor-title", ECHO.name());
    let found =
        "return [document.title, document.querySelectorAll('body img, body script').length]";
    assert_eq!(page.run(found, json!([])), json!(["gai inspector", 0]));
    page.assert_no_errors();
}

#[test]
fn a_hundred_thousand_cells_can_be_paged_searched_and_picked_from_the_map() {
    let (_ai, inspector, _) = in_background(crowd(100_000));
    let Some(page) = Browser::open(&inspector.address()) else { return };
    page.sees("#legend", "4,096 of 100,000 in view");
    page.click("#next");
    page.sees("#found", "100,000 found · 2/2,000");
    page.scroll("#canvas", -900);
    crate::until("every cell in view to be drawn", || {
        let legend = page.run("return document.getElementById('legend').textContent", json!([]));
        (!legend.as_str()?.contains(" of ")).then_some(())
    });
    page.click("#canvas");
    page.sees("#cell-title", "guard");
    page.type_into("#search", "health<101");
    page.sees("#found", "1,000 found · 1/20");
    page.assert_no_errors();
}
