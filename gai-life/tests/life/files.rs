//! Reading and writing pattern files, and parsing rules.

use super::*;
use proptest::prelude::*;
use std::io::Write;

const GLIDER: &str = ".O.\n..O\nOOO\n";

/// One glider in each format, each with the odd forms that real files have.
const GLIDERS: [&str; 13] = [
    "#N Glider\n#C x = 9\n#R 5 5\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\nx = 1, y = 1\no!",
    "#CXRLE Pos=-1,-1 Gen=99999999999999999999999\n  X=1,Y=1,RULE=life\n  3$.A$2\nbx$3o",
    "bob$\n#C in between\nbbo$ooo$!",
    "!Name: Glider\n!\n\n.O\n..O \n!a remark\nOOO\n\n",
    ".*.\n..*\n***",
    ".o.\n..o\nooo\n",
    "#C Glider\n.O.\n..O\nOOO",
    "#P 0 0\n.*\n#P 0 1\n..*\n***\n",
    "#Life 1.05\n#D Glider\n#N\n#P\n.*\n\n..*\n#P 0 +2\n***\n",
    "#LIFE 1.05\n#R 23/3\n#P -7 -9\n.*\n..*\n***",
    "#Life 1.06\n9000000001 1\n9000000000 -1\n9000000001 0\n8999999999 1\n9000000000\t1\n9000000001 0\n",
    "[M2] (golly 4.2)\n#R B3/S23\n#G 7\n$$$$$$$.......*$\n$......**$\n*$*$\n4 1 0 2 3\n5 0 0 0 4\n",
    "[M2]\n$\n.*$..*$***$\n4 0 2 1 0\n",
];

fn drawn(pattern: &Pattern) -> String {
    let (width, height) = pattern.size();
    pattern.centred(width.max(1), height.max(1)).unwrap().to_string()
}

fn zipped(bytes: &[u8]) -> Vec<u8> {
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    zipped.write_all(bytes).unwrap();
    zipped.finish().unwrap()
}

#[track_caller]
fn assert_refused(file: impl AsRef<[u8]>, words: &str) {
    let message = Pattern::parse(file.as_ref()).unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn every_format_reads_however_it_was_saved() {
    for text in GLIDERS {
        let with_bom = format!("\u{feff}\n \n{text}");
        let files = [
            text.into(),
            text.replace('\n', "\r").into_bytes(),
            with_bom.replace('\n', "\r\n").into_bytes(),
            with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            zipped(text.as_bytes()),
            // A comment in Latin-1.
            text.replace("Glider", "Gl~der")
                .bytes()
                .map(|byte| if byte == b'~' { 0xef } else { byte })
                .collect(),
        ];
        files
            .iter()
            .for_each(|file| assert_eq!(drawn(&Pattern::parse(file).unwrap()), GLIDER, "{text}"));
    }
}

#[test]
fn a_file_may_name_a_rule_and_a_grid_and_may_have_no_cells() {
    let pattern = Pattern::parse(b"x = 0, y = 0, rule = b36s23:p30,20\n!").unwrap();
    let grid = Grid { width: 30, height: 20, edges: Edges::Dead };
    assert_eq!(
        (pattern.size(), pattern.rule(), pattern.grid()),
        ((0, 0), "B36/S23".parse().ok(), Some(grid))
    );
    for file in ["#random\n#r 23/36\no!", "#rB36/S23\no.o", "x = 1, y = 1, rule = B36/S23,\no!"] {
        assert_eq!(Pattern::parse(file.as_bytes()).unwrap().rule(), pattern.rule());
    }
    assert_eq!(Pattern::parse(b"!Name: nothing").unwrap(), Pattern::default());
}

#[test]
fn a_pattern_is_centred_leaning_left_and_up() {
    assert_eq!(built_in("blinker", 6, 2).to_string(), ".OOO..\n......\n");
}

#[test]
fn rules_parse_in_every_spelling() {
    let spellings: [(&str, &[&str]); 4] = [
        ("B3/S23", &["b3s23", "S23/B3", "s32b3", "23/3", "LIFE", " B3 / S23 ", "B3_S23", "B3/23"]),
        ("B2/S", &["/2", "B2", "b2s"]),
        ("B234/S", &["B432"]),
        ("B/S012345678", &["S012345678", "876543210/"]),
    ];
    for (canonical, others) in spellings {
        for text in others.iter().chain([&canonical]) {
            assert_eq!(text.parse::<Rule>().unwrap().to_string(), canonical);
        }
    }
    assert_eq!(
        Rule::parse_with_grid(":T9").unwrap().1,
        Some(Grid { width: 9, height: 9, edges: Edges::Torus })
    );
}

#[test]
fn other_rules_are_refused_by_their_kind() {
    let kinds: [(&str, &[&str]); 15] = [
        ("multi-state", &["345/2/4", "B2/S345/C4", "LifeHistory", "WireWorld", "g4b2s345"]),
        ("non-totalistic", &["B2-a/S12", "B3/S2-i34q", "MAPARYXfhZofugWaH7oaIDogBZofuhogOiA"]),
        ("hexagonal", &["B2/S34H", "B2o/S2m34H"]),
        ("von Neumann", &["B2/S23V"]),
        ("Larger than Life", &["R5,C2,S33-57,B34-45", "R5,C0,M1,S34..58,B34..45,NM"]),
        ("Wolfram", &["W110"]),
        ("Klein", &["B3/S23:K30*,20"]),
        ("cross-surface", &["B3/S23:C30,20"]),
        ("sphere", &["B3/S23:S30"]),
        ("shift", &["B3/S23:T30+5,20", "B3/S23:T30,20-2"]),
        ("infinite", &["B3/S23:T0,20", "B3/S23:P30,0"]),
        ("has B0", &["B013568/S01", "23/03"]),
        ("digit 9", &["B39/S23"]),
        ("unknown", &["Seeds", "23", "B3/B3", "B3/S2,3", "B3-S23", "B3/S23/", "B3/S23é"]),
        ("overflows", &["B3/S23:T99999999999999999999999"]),
    ];
    for (kind, rules) in kinds {
        for rule in rules {
            assert_refused(format!("\nx = 1, y = 1, rule = {rule}\no!"), kind);
            assert_refused(
                format!("#Life 1.05\n#R {rule}\n*"),
                &format!("line 2: the rule `{rule}`"),
            );
        }
    }
}

#[test]
fn malformed_files_are_refused_with_the_line_and_the_culprit() {
    let cases = [
        ("2o$\r\n\r\n2B!", "line 3: the tag `B` is multi-state"),
        (" \r\n", "the file is empty"),
        (".#.\n..#\n###", "unknown tag `#`"),
        ("!Name\n.O.\n###", "line 3: unknown cell `#`"),
        ("2pA!", "`pA` is multi-state"),
        ("2o$2é!", "unknown tag `é`"),
        ("o\x1b[2J", "unknown tag `\u{fffd}`"),
        ("2o$12", "cut off"),
        ("99999999999999999999o!", "`99999999999999999999` is too large: it overflows"),
        ("x = 99999999999999999999999, y = 1\no!", "overflows"),
        ("x = 3, z = 1\no!", "`z = 1`"),
        ("#MCell 4.20\n#L 3A", "MCell"),
        ("!Name\n.O\n.X", "line 3: unknown cell `X`"),
        ("#Life 1.06\n1 2 3", "expected 2 numbers"),
        ("#Life 1.06\n9223372036854775807 0", "overflows"),
        ("#Life 1.05\n#P 9223372036854775806 0\n.***", "overflows"),
        ("#Life 1.05\n#P 0 9223372036854775807\n*", "overflows"),
        ("[M2]\n*$\n4 1 2 0 0", "node `4 1 2 0 0` has the child 2, which is not defined"),
        ("[M2]\n*$\n5 1 0 0 0", "wrong size"),
        ("[M2]\n........*$", "not an 8x8 leaf"),
        ("[M2]\n1 0 1 2 0", "multi-state"),
    ];
    cases.into_iter().for_each(|(file, words)| assert_refused(file, words));
    let whole = zipped(GLIDERS[0].as_bytes());
    assert_refused(&whole[..whole.len() - 1], "gzip");
}

#[test]
fn small_files_that_would_be_huge_are_refused() {
    let doubling = |top: u32| {
        String::from_iter(
            (4..=top).map(|level| format!("{level}{}\n", format!(" {}", level - 3).repeat(4))),
        )
    };
    let files = [
        "999999999999o!".into(),
        "o99999$99999bo!".into(),
        "#Life 1.06\n-9223372036854775808 0\n9223372036854775806 0".into(),
        format!("[M2]\n*$\n{}", doubling(17)),
        format!("[M2]\n*$\n{}", doubling(126)),
        format!("[M2]\n*$\n{}", doubling(500)),
    ];
    files.into_iter().for_each(|file: String| assert_refused(file, "too large"));
    assert_refused(zipped(&[b'b'; 1 << 20]).repeat(513), "gzip stream is too large");
    // What counts is the live cells, however far out they are.
    assert_eq!(Pattern::parse(b"999999999999$999999999999bo!").unwrap().size(), (1, 1));
}

#[test]
fn a_save_that_fails_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let (board, taken) = (built_in("glider", 3, 3), folder.path().join("taken.cells"));
    std::fs::create_dir(&taken).unwrap();
    board.save(taken.join("old.cells"), Rule::LIFE, Edges::Torus).unwrap();
    board.save(&taken, Rule::LIFE, Edges::Torus).unwrap_err();
    assert_eq!(
        std::fs::read_to_string(taken.join("old.cells")).unwrap(),
        format!("!Saved by gai-life with the rule B3/S23:T3,3\n{GLIDER}")
    );
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn what_is_written_reads_back(width in 1..200_usize, height in 1..9_usize, seed: u64, density in 0.0..=1.0) {
        let board = Soup::new(seed, f64::powi(density, 4)).unwrap().board(width, height).unwrap();
        for format in [Format::Rle, Format::Plaintext] {
            let mut file = Vec::new();
            board.write(&mut file, format, Rule::LIFE, Edges::Dead).unwrap();
            prop_assert!(format != Format::Rle || file.split(|&byte| byte == b'\n').all(|line| line.len() <= 70));
            prop_assert_eq!(&Pattern::parse(&file).unwrap().place_on_grid().unwrap(), &board);
        }
    }
}
