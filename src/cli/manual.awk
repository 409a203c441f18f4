# manual.awk - makes tutti(1) from its template and from what `tutti --help` and each
# `tutti COMMAND --help` print, so that the options are written down once.
#
# Usage: awk -v tutti=PROGRAM -v version=VERSION -f manual.awk tutti.1.in

function escape(text) {
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    while (sub(/`/, "\\fB", text))
        sub(/`/, "\\fR", text)
    return text ~ /^\./ ? "\\&" text : text
}

# Starts a block of the given kind, unless that is the current one.
function enter(kind) {
    if (kind == block)
        return
    if (block == "verbatim")
        print ".EE\n.RE"
    if (kind == "verbatim")
        print ".RS 2\n.EX"
    else if (kind == "prose")
        print ".PP"
    block = kind
}

# Two blanks part an option from its meaning.
function print_option(text) {
    enter("options")
    match(text, /  +/)
    print ".TP\n.B " escape(substr(text, 1, RSTART - 1))
    print escape(substr(text, RSTART + RLENGTH))
}

function print_line(line,    text) {
    text = line
    sub(/^ +/, "", text)
    if (line == "") {
        enter("")
    } else if (text ~ /^--?[a-z].*  /) {
        print_option(text)
    } else if (line ~ /^  - / || (line ~ /^ / && block == "list")) {
        enter("list")
        print (sub(/^- /, "", text) ? ".IP \\(bu 2\n" : "") escape(text)
    } else {
        enter(line !~ /^ / ? "prose" : block == "options" ? "options" : "verbatim")
        print escape(text)
    }
}

function run(arguments, lines,    command, count) {
    command = tutti " " arguments
    while ((command | getline lines[count + 1]) > 0)
        count++
    if (close(command) != 0 || !count) {
        print "manual.awk: this failed: " command >"/dev/stderr"
        exit 1
    }
    return count
}

function print_command(name,    lines, count, i) {
    print ".SS tutti " name
    count = run(name " --help", lines)
    for (i = 1; i <= count && sub(/^(Usage:)? +tutti /, "tutti ", lines[i]); i++)
        print (i > 1 ? ".br\n" : "") ".B " escape(lines[i])
    for (; i <= count; i++)
        print_line(lines[i])
    enter("")
}

$0 == "@COMMANDS@" {
    total = run("--help", overview)
    for (row = 1; row <= total; row++)
        if (overview[row] ~ /^  [a-z]/ && split(overview[row], words, " "))
            print_command(words[1])
    next
}

{
    sub(/@VERSION@/, version)
    print
}
