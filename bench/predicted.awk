# predicted.awk - plots lines of "SIZE FAMILY RANKS MICROSECONDS" as SVG, with a panel for each size.

BEGIN {
    split("#d55e00 #cc79a7 #e69f00 #009e73 #56b4e9 #0050a0", colours)
    split("1 µs,10 µs,100 µs,1 ms,10 ms,100 ms,1 s,10 s,100 s", decades, ",")
    LEFT = 70; TOP = 92; WIDTH = 350; HEIGHT = 280; PITCH = 440
    FEWEST = 8; MOST = 16384
}

{
    if (!($1 in panel_of)) sizes[panel_of[$1] = ++panels] = $1
    if (!($2 in family_of)) names[family_of[$2] = ++families] = $2
    p = panel_of[$1]; f = family_of[$2]; decade = log($4) / log(10)
    times[p, f, $3] = decade
    if (!(p in low) || decade < low[p]) low[p] = int(decade)
    if (decade > high[p]) high[p] = int(decade) + 1
}

function x_of(p, ranks) {
    return LEFT + (p - 1) * PITCH + WIDTH * log(ranks / FEWEST) / log(MOST / FEWEST)
}

function y_of(p, decade) {
    return TOP + HEIGHT * (high[p] - decade) / (high[p] - low[p])
}

function text(x, y, words, style) {
    printf "<text x=\"%.0f\" y=\"%.0f\" %s>%s</text>\n", x, y, style, words
}

function line(path, colour, width) {
    printf "<path d=\"%s\" fill=\"none\" stroke=\"%s\" stroke-width=\"%d\"/>\n", path, colour, width
}

function draw_axes(p,    decade, ranks, title, middle) {
    for (decade = low[p]; decade <= high[p]; decade++) {
        line(sprintf("M%.0f %.0fh%d", x_of(p, FEWEST), y_of(p, decade), WIDTH), "#ddd", 1)
        text(x_of(p, FEWEST) - 8, y_of(p, decade) + 4, decades[decade + 1], "text-anchor=\"end\"")
    }
    for (ranks = FEWEST; ranks <= MOST; ranks *= ranks == 512 ? 4 : 8) {
        line(sprintf("M%.0f %dv%d", x_of(p, ranks), TOP, HEIGHT), "#ddd", 1)
        text(x_of(p, ranks), TOP + HEIGHT + 18, ranks, "text-anchor=\"middle\"")
    }
    title = sizes[p]
    sub(/[KMG]$/, " &iB", title)
    middle = x_of(p, FEWEST) + WIDTH / 2
    text(middle, TOP - 10, title, "text-anchor=\"middle\" font-weight=\"bold\"")
    text(middle, TOP + HEIGHT + 36, "ranks", "text-anchor=\"middle\"")
}

function draw_curve(p, f,    ranks, path, x, y) {
    for (ranks = FEWEST; (p, f, ranks) in times; ranks *= 2) {
        x = x_of(p, ranks); y = y_of(p, times[p, f, ranks])
        path = path sprintf("%s%.1f %.1f", path ? "L" : "M", x, y)
    }
    line(path, colours[f], 2)
    printf "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\" fill=\"%s\"/>\n", x, y, colours[f]
}

function draw_key(f,    x, y) {
    x = LEFT + (f - 1) % 3 * 250; y = TOP + HEIGHT + 62 + int((f - 1) / 3) * 20
    line(sprintf("M%d %dh24", x, y - 4), colours[f], 3)
    text(x + 30, y, names[f])
}

END {
    printf "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" %s>\n", panels * PITCH + 20,
        TOP + HEIGHT + 125, "font-family=\"sans-serif\" font-size=\"12\" fill=\"#222\""
    print "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>"
    text(LEFT, 28, "Simulated time of an AllReduce of fp32", "font-size=\"17\" font-weight=\"bold\"")
    text(LEFT, 50, "Predicted by tutti sim, not measured. Hosts of 8 ranks share one NIC: " options)
    for (p = 1; p <= panels; p++) {
        draw_axes(p)
        for (f = 1; f <= families; f++) draw_curve(p, f)
    }
    for (f = 1; f <= families; f++) draw_key(f)
    text(LEFT, TOP + HEIGHT + 110, "A line ends where its plans grow too large to simulate.", "fill=\"#666\"")
    print "</svg>"
}
