//! Each of the tactics, from a script.

use super::*;

const POS: Input<Vec3> = Input::new("pos");

#[test]
fn nearby_folds_and_claims() {
    let mut engine = engine(
        r#"
        npc:input("pos", vector.zero)
        gai.spatial("pos")
        npc:fold("total", 0, function(sum, member) return sum + member.x end)
        npc:claim("spot", function(c) return { c.target, gai.bid("best", { priority = c.x }), c:group() } end)
        gai.capacity("spot", 2)
        npc:output("ahead", function(c)
            local odd = function(other) return other.x % 2 == 1 end
            local found = c:nearby("pos", { within = 2.5, direction = vector.create(1, 0, 0), halfAngle = 1, type = "npc", where = odd, count = 1 })
            return found[1] and found[1].x
        end)"#,
    );
    for x in 0..5 {
        engine.spawn(NPC).with(X, x).with(POS, Vec3::X * x as f32).refs(Group::new(1));
    }
    assert_eq!(step(&mut engine, "ahead"), json!([1.0, 3.0, 3.0, null, null]));
    assert_eq!(step(&mut engine, "total"), json!([10.0, 10.0, 10.0, 10.0, 10.0]));
    assert_eq!(
        step(&mut engine, "spot"),
        json!([{"$group": 1}, {"$group": 1}, null, "best", "best"])
    );
}

#[test]
fn messages_events_questions_and_sleep() {
    const BARK: Event<String> = Event::new("bark");
    const RIDDLE: Question<u8, u8> = Question::new("riddle");
    let source = r#"
        gai.event("bark")
        npc:input("pos", vector.zero):message("noise"):question("riddle"):think("asleep"):wakeOn("x")
        gai.spatial("pos")
        npc:act("react", function(c)
            if c.x == 1 then
                c:send({ position = "pos", within = 1 }, "noise", "near")
                c:send(c:refs(), "noise", "refs")
                c:send(gai.group("all"), "noise", "group")
                c:send(c.target, "noise", "you")
            end
            for _, noise in c.noise do c:emit("bark", noise) end
            local answer, question, at = c:ask("riddle", 7)
            if answer then c:emit("bark", `{answer} {question} {at} {c.think}`) end
        end)"#;
    let mut engine =
        rules_with(&script(source, &shared().key(BARK).key(RIDDLE)).unwrap()).build().unwrap();
    let listener = engine.spawn(NPC).refs(Group::named("all")).id();
    let caller = engine.spawn(NPC).refs([listener]).link(TARGET, listener).id();
    step(&mut engine, "x");
    engine.set(caller, X, 1);
    step(&mut engine, "x");
    step(&mut engine, "x");
    let asked = engine.take_questions(RIDDLE).remove(0);
    engine.answer(RIDDLE, asked, 8);
    step(&mut engine, "x");
    let barks: Vec<_> = engine.take_events(BARK).into_iter().map(|bark| bark.value).collect();
    assert_eq!(barks, ["near", "refs", "group", "you", "8 7 3 asleep"]);
}

#[test]
fn states_choices_meters_and_cooldowns() {
    let mut engine = engine(
        r#"
        npc:cooldown("gun"):meter("fear", 0, function(c) return 0.25 end)
        npc:state("mode", "calm", function(c)
            return if c:atLeast("fear", 0.5) and not c:atMost("fear", 0.1) then "scared" else nil
        end)
        npc:choice("plan", function(c)
            return { { "wait", 0.5 }, { "run", gai.score("linear", c.fear, 0, 1) }, { "hide", if c:hasLasted("mode", 3) then 0.1 else 0, 1 } }
        end, { margin = 0.1 })
        npc:output("story", function(c)
            return `{c:now()} {c.mode}{if c:justBegan("mode") then "!" else ""} {c.plan} {c:useCooldown("gun", 2)}`
        end)"#,
    );
    spawn::<1>(&mut engine);
    let story: Vec<_> = (0..6).map(|_| step(&mut engine, "story")[0].take()).collect();
    assert_eq!(
        story,
        [
            "1 calm! wait true",
            "2 calm wait false",
            "3 scared! wait true",
            "4 scared run false",
            "5 scared run true",
            "6 scared hide false"
        ]
    );
}

#[test]
fn levels_and_their_graphs() {
    const LEVEL: Global<Level> = Global::new("level");
    let source = r#"npc:output("found", function(c)
        local level, from, threat = c.level, vector.create(0.5, 1.5, 0), vector.create(2.5, 0.5, 0)
        local walk, here, there = level:walk(), level:nodeOf(from), level:nodeOf(threat)
        local path, cost = walk:path(here, there)
        return {
            level:sees(from, threat), level:canWalk(from, from), level:rayCast(vector.create(0.5, 0.5, 0), threat),
            level:coverFrom(threat, from, 5, 2), level:firingPositions(threat, from, 1, 1, 9, 1), path, cost,
            walk:nextHop(here, there), walk:nextHopShared(here, there), walk:neighbours(here), walk:cost(here, 3),
            level:nextStep(from, threat) ~= nil, level:position(here).y, walk:edge(here, nil), walk:noEdge(here, nil),
        }
    end)"#;
    let mut rules = rules_with(&script(source, &shared().key(LEVEL)).unwrap());
    let mut engine =
        rules.global(LEVEL, Level::from_text(".#.\n...", 1.0).unwrap()).build().unwrap();
    spawn::<1>(&mut engine);
    let found = json!([
        false,
        true,
        0.5,
        [2.0, 0.0],
        [4.0],
        [2.0, 3.0, 4.0, 1.0],
        3.0,
        3.0,
        3.0,
        [0.0, 3.0],
        1.0,
        true,
        1.5,
        false,
        false
    ]);
    assert_eq!(step(&mut engine, "found")[0], found);
}
