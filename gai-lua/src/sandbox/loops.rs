//! Passes the expressions of each generic `for` through [`PREPARE_LOOP`], as Luau has no hook for a
//! loop over a table without a metatable. Line numbers stay as they are.

pub(super) const PREPARE_LOOP: &str = "__prepareLoop";

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    /// From `in` to `do`.
    LoopExpressions,
    /// Up to `end`.
    Block,
    /// From `if` to `else`.
    IfExpression,
    Braces,
    /// An expression within an interpolated string.
    Interpolation,
}

impl Scope {
    fn is_in_braces(&self) -> bool {
        matches!(self, Self::Braces | Self::Interpolation)
    }
}

/// `source` must have no syntax error.
pub(super) fn rewrite_loops(source: &[u8]) -> Vec<u8> {
    let (mut output, mut rest) = (Vec::with_capacity(source.len()), source);
    let (mut scopes, mut expects_value, mut angle_depth) = (Vec::new(), false, 0_usize);
    while !rest.is_empty() {
        let innermost = scopes.last().copied();
        // If an `if` has been misjudged, a closing brace ends its scope, so no later loop is missed.
        let brace =
            (rest[0] == b'}').then(|| scopes.iter().rposition(Scope::is_in_braces)).flatten();
        let length =
            measure_token(rest, brace.is_some_and(|at| scopes[at] == Scope::Interpolation));
        let token = rest.split_off(..length.min(rest.len())).expect("the length is in range");
        match token {
            b"in" => scopes.push(Scope::LoopExpressions),
            b"do" if innermost == Some(Scope::LoopExpressions) => {
                output.push(b')');
                scopes.pop();
                scopes.push(Scope::Block);
            }
            b"if" if expects_value => scopes.push(Scope::IfExpression),
            b"do" | b"function" | b"if" => scopes.push(Scope::Block),
            b"else" => _ = scopes.pop_if(|scope| *scope == Scope::IfExpression),
            b"end" => {
                _ = scopes.pop_if(|scope| matches!(scope, Scope::Block | Scope::IfExpression))
            }
            b"{" => scopes.push(Scope::Braces),
            [b'`', .., b'{'] => scopes.push(Scope::Interpolation),
            b"}" | [b'}', .., b'`'] => scopes.truncate(brace.unwrap_or(scopes.len())),
            _ => {}
        }
        output.extend_from_slice(token);
        if token == b"in" {
            output.extend(format!(" {PREPARE_LOOP}(").bytes());
        }
        expects_value = match token {
            [b'-', b'-', ..] => expects_value,
            [byte] if byte.is_ascii_whitespace() => expects_value,
            b"then" | b"else" => innermost == Some(Scope::IfExpression),
            b"and" | b"elseif" | b"if" | b"in" | b"not" | b"or" | b"return" | b"until" => true,
            b"while" | b".." | [.., b'{'] => true,
            // A statement may follow the end of a generic type.
            b">" => angle_depth == 0,
            [byte] => b"([,=+-*/%^<#".contains(byte),
            _ => false,
        };
        angle_depth = match token {
            b"<" => angle_depth + 1,
            b">" => angle_depth.saturating_sub(1),
            b"and" | b"do" | b"end" | b"local" | b"or" | b"return" | b"then" | b"=" => 0,
            _ => angle_depth,
        };
    }
    output
}

/// The length of the comment, string, word or symbol at the start of `text`, which is not empty. A
/// part of an interpolated string includes its braces.
fn measure_token(text: &[u8], is_in_interpolation: bool) -> usize {
    let measure_while = |test: fn(&u8) -> bool| text.iter().take_while(|byte| test(byte)).count();
    match text {
        [b'-', b'-', comment @ ..] => measure_long_string(comment)
            .map_or_else(|| measure_while(|byte| !b"\r\n".contains(byte)), |length| length + 2),
        [b'[', ..] => measure_long_string(text).unwrap_or(1),
        [quote @ (b'"' | b'\''), ..] => measure_string(text, &[*quote]),
        [b'`', ..] => measure_string(text, b"`{"),
        [b'}', ..] if is_in_interpolation => measure_string(text, b"`{"),
        [b'.', b'.', b'.', ..] => 3,
        [b'.', b'.', ..] | [b'-', b'>', ..] => 2,
        _ => measure_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').max(1),
    }
}

/// Up to the first of `terminators` that is not escaped.
fn measure_string(text: &[u8], terminators: &[u8]) -> usize {
    let mut index = 1;
    loop {
        index += match text.get(index..).unwrap_or_default() {
            [b'\\', b'u', b'{', ..] => 3,
            [b'\\', ..] => 2,
            [byte, ..] if !terminators.contains(byte) => 1,
            _ => return index + 1,
        };
    }
}

/// `None` unless `text` starts with `[[`, `[=[` or the like.
fn measure_long_string(text: &[u8]) -> Option<usize> {
    let level = text.strip_prefix(b"[")?.iter().take_while(|&&byte| byte == b'=').count();
    let content = text[level + 1..].strip_prefix(b"[")?;
    let terminator = [b"]", &text[1..=level], b"]"].concat();
    Some(memchr::memmem::find(content, &terminator).map_or(text.len(), |end| end + 2 * level + 4))
}
