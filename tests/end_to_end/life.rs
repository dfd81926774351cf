//! `life run`.

use super::*;
use serde_json::Value;
use sha2::{Digest, Sha256};
use std::fs;

fn life(args: &str) -> Command {
    let mut command = demo(&["life", "run"]);
    command.args(args.split_whitespace());
    command
}

/// The back ends that this machine has.
fn backends() -> Vec<&'static str> {
    let gpu = gai_life::Gpu::open().inspect_err(|error| skip::without_gpu(error)).is_ok();
    ["cpu", "engine"].into_iter().chain(gpu.then_some("gpu")).collect()
}

/// The rows of a table in the corpus, which is kept beside the repository if it is there at all.
fn corpus(table: &str) -> Vec<(PathBuf, Vec<String>)> {
    let folder = in_repository("../shared/life");
    let Ok(text) = fs::read_to_string(folder.join(table)) else {
        skip::say("there is no corpus of pattern files in ../shared/life");
        return Vec::new();
    };
    let rows = text.lines().skip(1).map(|line| {
        let (file, rest) = line.split_once('\t').unwrap();
        (folder.join("patterns").join(file), rest.split('\t').map(String::from).collect())
    });
    rows.collect()
}

#[test]
fn the_corpus_gives_its_boards_on_every_back_end() {
    let backends = backends();
    for (file, row) in corpus("cases.tsv") {
        let [width, height, edges, rule, generations, _, sha256] = &row[..] else {
            panic!("{row:?}")
        };
        let rule = if rule == "-" { String::new() } else { format!("--rule {rule}") };
        let work: u64 = [width, height, generations]
            .map(|n| n.parse::<u64>().unwrap().max(20))
            .iter()
            .product();
        // Unoptimised, the engine would take many minutes over the longest.
        for backend in backends
            .iter()
            .filter(|&&backend| backend != "engine" || work < 5_000_000 || !cfg!(debug_assertions))
        {
            let flags = format!(
                "--size {width}x{height} --edges {edges} {rule} --generations {generations} --backend {backend} --print"
            );
            let board = stdout_of(life(&flags).arg(&file));
            assert_eq!(&hex::encode(Sha256::digest(board)), sha256, "{} {flags}", file.display());
        }
    }
}

#[test]
fn the_corpus_is_refused_with_its_phrases() {
    for (file, row) in corpus("refusals.tsv") {
        let message = refusal_of(life("").arg(&file)).to_lowercase();
        assert!(message.contains(&row[0].to_lowercase()), "{message}");
    }
}

#[test]
fn print_and_json_write_only_what_they_promise() {
    for backend in backends() {
        let flags = format!("blinker --size 6x4 --generations 3 --backend {backend}");
        assert_eq!(stdout_of(life(&flags).arg("--print")), "..O...\n..O...\n..O...\n......\n");
        let json: Value = serde_json::from_str(&stdout_of(life(&flags).arg("--json"))).unwrap();
        assert_eq!(
            (&json["generation"], &json["population"], &json["backend"]),
            (&3.into(), &3.into(), &backend.into())
        );
        assert!(json["seconds"].as_f64().unwrap() > 0.0);
    }
    assert!(
        stdout_of(&mut life("")).starts_with("generation 100 of B3/S23 on 256x256: 63 alive (cpu")
    );
    assert_quiet_on_a_closed_pipe(&mut life("--soup --size 2000x2000 --generations 0 --print"));
}

#[test]
fn flags_win_over_the_files_own_rule_size_and_edges() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("domino.rle");
    fs::write(&file, "x = 2, y = 1, rule = B2/S:P2,2\n2o!").unwrap();
    let run =
        |flags: &str| stdout_of(life(flags).args(["--generations", "1", "--print"]).arg(&file));
    assert_eq!(run(""), "OO\n..\n");
    assert_eq!(run("--rule B/S1"), "..\nOO\n");
    assert_eq!(run("--size 2x3"), "OO\n..\nOO\n");
    assert_eq!(run("--edges torus"), "..\n..\n");
}

#[test]
fn a_soup_follows_its_seed_and_survives_being_saved() {
    let folder = tempfile::tempdir().unwrap();
    let soup = |flags: &str| {
        life(&format!("--soup --size 70x30 --rule B36/S23 --edges dead --print {flags}"))
    };
    let later = stdout_of(&mut soup("--seed 5 --generations 20"));
    assert_ne!(later, stdout_of(&mut soup("--seed 6 --generations 20")));
    for name in ["soup.rle", "soup.RLE.gz", "soup.cells"] {
        let file = folder.path().join(name);
        stdout_of(soup("--seed 5 --generations 0 --output").arg(&file));
        assert_eq!(stdout_of(life("--generations 20 --print").arg(&file)), later);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
fn golly_reads_what_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    let cases = [
        ("ours.rle", "--soup --size 61x40 --rule B36/S23"),
        ("ours.rle.gz", "--soup --size 40x61 --edges dead"),
        ("ours.cells", "acorn"),
    ];
    for (name, flags) in cases {
        let (ours, theirs) = (folder.path().join(name), folder.path().join("theirs.rle"));
        stdout_of(life(flags).args(["--generations", "0", "--output"]).arg(&ours));
        let Ok(golly) = Command::new("bgolly")
            .args(["-q", "-q", "-m", "50", "-o"])
            .args([&theirs, &ours])
            .output()
        else {
            return skip::without("GAI_REQUIRE_GOLLY", "bgolly is not installed");
        };
        assert!(golly.status.success());
        // `--size` centres the live cells, so both results go through a file.
        stdout_of(life(flags).args(["--generations", "50", "--output"]).arg(&ours));
        let [ours, theirs] = [ours, theirs]
            .map(|file| stdout_of(life("--size 99x99 --generations 0 --print").arg(file)));
        assert!(ours == theirs && ours.contains('O'), "{name}");
    }
}

#[test]
fn a_resumed_run_equals_an_unbroken_one_unless_a_size_is_given() {
    let directory = tempfile::tempdir().unwrap();
    let run = |flags: &str| life(&format!("r-pentomino --size 31x20 --edges dead {flags}"));
    for name in ["half.rle", "half.cells"] {
        let file = directory.path().join(name);
        stdout_of(run("--generations 30 --output").arg(&file));
        let unbroken = stdout_of(&mut run("--generations 60 --print"));
        assert_eq!(stdout_of(life("--generations 30 --print").arg(&file)), unbroken);
        assert_ne!(stdout_of(life("--size 31x20 --generations 30 --print").arg(&file)), unbroken);
    }
}

#[test]
fn a_pattern_is_placed_on_its_grid_as_golly_places_it() {
    let directory = tempfile::tempdir().unwrap();
    let [input, ours, theirs] =
        ["input", "ours.rle", "theirs.rle"].map(|it| directory.path().join(it));
    let templates = [
        "x = 3, y = 3, rule = RULE\nb2o$2o$bo!\n",
        "x = 8, y = 6, rule = RULE\n$2b2o$b2o$2bo!\n",
        "x = 0, y = 0, rule = RULE\n4$5b2o$4b2o$5bo!\n",
        "x = 99, y = 3, rule = RULE\n4$5b2o$4b2o$5bo!\n",
        "#CXRLE Pos=-4,1 Gen=0\nx = 3, y = 3, rule = RULE\nb2o$2o$bo!\n",
        "#r RULE\nb2o$2o$bo!\n",
        "#Life 1.05\n#R RULE\n#P -3 -2\n.**\n**.\n.*.\n",
        "#Life 1.05\n#R RULE\n.**\n**.\n.*.\n",
        "[M2] (golly 3.3)\n#R RULE\n$$$$$.....**$....**$.....*$\n4 1 0 0 0\n",
    ];
    for (template, grid) in
        templates.iter().flat_map(|it| ["P17,14", "P16,13"].map(|grid| (it, grid)))
    {
        let text = template.replace("RULE", &format!("B3/S23:{grid}"));
        fs::write(&input, &text).unwrap();
        let arguments = ["-q", "-q", "-a", "HashLife", "-m", "40", "-o"];
        let Ok(golly) = Command::new("bgolly").args(arguments).args([&theirs, &input]).output()
        else {
            return skip::without("GAI_REQUIRE_GOLLY", "bgolly is not installed");
        };
        assert!(golly.status.success(), "{text}");
        stdout_of(life("--generations 40 --output").args([&ours, &input]));
        let [ours, theirs] = [&ours, &theirs]
            .map(|file| stdout_of(life("--size 20x20 --generations 0 --print").arg(file)));
        assert!(ours == theirs && ours.contains('O'), "{text}");
    }
    fs::write(&input, "#CXRLE Pos=7,0\nx = 3, y = 1, rule = B3/S23:P16,16\n3o!").unwrap();
    let error = life("").arg(&input).output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&error).contains("live cells outside its 16x16 grid"));
}

#[test]
fn bad_flags_are_refused_before_the_run() {
    let cases = [
        ("gilder", "there are: block,"),
        ("missing.rle", "missing.rle: "),
        ("pulsar --size 12x40", "13x13, which is larger than the board"),
        ("--size 0x5", "the least is 1x1"),
        ("--size 5by5", "such as 640x480"),
        ("--soup --size 999999x999999", "too large"),
        ("--size 5000x5000 --backend engine", "too large for the engine"),
        ("--soup --density 1.5", "from 0 to 1"),
        ("--soup --density NaN", "from 0 to 1"),
        ("--rule B0/S", "B0"),
        ("--threads 0", "--threads"),
        ("--threads 99999", "at most 1024"),
        ("--generations -1", "--generations"),
        ("--rule B3/S23:T999999", "too large"),
        ("--soup --big-bang", "cannot be used with"),
        ("--seed 4", "need --soup or --big-bang"),
        ("--generations 99999999999999 --soup --output board.png", ".rle, .cells"),
        ("--generations 99999999999999 --soup --output nowhere/board.rle", "folder does not exist"),
    ];
    for (flags, expected) in cases {
        let message = refusal_of(&mut life(flags));
        assert!(message.contains(expected), "{flags}: {message}");
    }
}

#[test]
fn a_missing_adapter_is_an_error_for_gpu_and_not_for_auto() {
    let without_adapters = |flags| {
        let mut command = life(flags);
        command.env("WGPU_BACKEND", "noop");
        command
    };
    assert!(refusal_of(&mut without_adapters("--backend gpu")).contains("no GPU adapter"));
    assert!(stdout_of(&mut without_adapters("--backend auto")).contains("(cpu"));
}

#[test]
fn wgpu_adapter_name_selects_the_adapter_that_the_report_names() {
    let Ok(gpu) = gai_life::Gpu::open().inspect_err(|error| skip::without_gpu(error)) else {
        return;
    };
    let name = gpu.adapter_name();
    let report = json_of(life("--backend gpu").env("WGPU_ADAPTER_NAME", name.to_uppercase()));
    assert_eq!(report["adapter"], name);
    assert_eq!(json_of(&mut life("--backend cpu")).get("adapter"), None);
    let message = refusal_of(life("--backend gpu").env("WGPU_ADAPTER_NAME", "missing"));
    assert!(
        message.contains("WGPU_ADAPTER_NAME=`missing`") && message.contains(&name),
        "{message}"
    );
}

fn json_of(command: &mut Command) -> Value {
    serde_json::from_str(&stdout_of(command.arg("--json"))).unwrap()
}

#[test]
fn a_big_bang_ends_in_the_same_generation_on_every_back_end() {
    assert_eq!(
        stdout_of(&mut life("--big-bang --density 1 --size 4x3 --generations -1 --print")),
        ".OOO\n".repeat(3)
    );
    let ends = Vec::from_iter(backends().into_iter().map(|backend| {
        let end = json_of(&mut life(&format!(
            "--big-bang --seed 2 --size 30x21 --until-end --backend {backend}"
        )));
        assert_eq!(end["ended"], true);
        (end["generation"].as_i64().unwrap(), end["population"].as_u64().unwrap())
    }));
    assert!(ends.iter().all(|&end| end == ends[0] && end.0 > 30), "{ends:?}");

    let glider = json_of(&mut life("glider --size 9x9 --until-end --generations 500"));
    assert_eq!((&glider["generation"], &glider["ended"]), (&500.into(), &false.into()));
}

#[test]
fn render_draws_the_board_that_run_gives() {
    let folder = tempfile::tempdir().unwrap();
    let (png, gif) = (folder.path().join("life.png"), folder.path().join("life.GIF"));
    let flags = "--big-bang --seed 2 --size 40x30 --generations 17";
    let render = |more: &str| {
        let mut command = demo(&["life", "render"]);
        command.args(flags.split(' ')).args(more.split(' ')).current_dir(&folder);
        command
    };
    let expected = stdout_of(life(flags).arg("--print"));
    for backend in backends() {
        assert_eq!(
            stdout_of(&mut render(&format!("--print --cell-size 2 --backend {backend}"))),
            expected
        );
        let picture = image::open(&png).unwrap().into_rgb8();
        assert_eq!(picture.dimensions(), (80, 60));
        // This early, no live cell has been dimmed, and no trail is half as bright.
        let cell = |x: u32, y: u32| {
            if picture[(x * 2, y * 2)].0.into_iter().max() > Some(128) { 'O' } else { '.' }
        };
        assert_eq!(
            String::from_iter((0..30).flat_map(|y| (0..40).map(move |x| cell(x, y)).chain(['\n']))),
            expected
        );
    }

    stdout_of(render("--cell-size 1 --every 4 --output life.GIF").env("WGPU_BACKEND", "noop"));
    let decoder =
        image::codecs::gif::GifDecoder::new(std::io::Cursor::new(fs::read(gif).unwrap())).unwrap();
    let frames = image::AnimationDecoder::into_frames(decoder).collect_frames().unwrap();
    assert!(frames.len() == 5 && frames[0].buffer() != frames[4].buffer());
    assert!(refusal_of(&mut render("--output life.bmp")).contains(".png or .gif"));
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_display_the_window_points_to_run_and_render() {
    let mut window = demo(&["life"]);
    window.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    let message = refusal_of(&mut window);
    assert!(
        ["display", "life run", "life render"].iter().all(|words| message.contains(words)),
        "{message}"
    );
}
