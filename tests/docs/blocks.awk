# blocks.awk - writes each code block of a page to a file that is named after its first line's
# number, and prints that number and the words of its opening fence.
/^```/ {
    if (!inside) {
        block = folder "/" FNR
        printf "" >block
        print FNR, substr($0, 4)
    }
    inside = !inside
    next
}
inside { print >block; next }
/^ +```/ || (/^(    |\t)/ && previous == "" && !indented) { print FNR, "indented" }
/./ { indented = /^(    |\t)/ }
{ previous = $0 }
END { if (inside) print FNR, "unclosed" }
