// Draws the histogram and the percentages of clipped pixels.

function asPercent(fraction) {
    return fraction > 0 && fraction < 0.00005 ? '<0.01%' : `${(100 * fraction).toFixed(2)}%`;
}

function drawHistogram(canvas, colors) {
    const context = canvas.getContext('2d');
    const {width, height} = canvas;
    context.clearRect(0, 0, width, height);
    // The end bins do not set the scale: clipped values pile up there, and would flatten all the others.
    const tallest = Math.max(1, ...colors.flatMap(bins => bins.slice(1, -1)));
    const fills = colors.length === 1 ? ['#b4b4b4'] : ['#b82828', '#1f9a2e', '#2f55d4'];
    context.globalCompositeOperation = 'lighten';
    for (const [color, bins] of colors.entries()) {
        context.fillStyle = fills[color];
        context.beginPath();
        const step = width / bins.length;
        for (const [bin, count] of bins.entries())
            context.rect(bin * step, height, step, -Math.ceil(0.95 * height * count / tallest));
        context.fill();
    }
}

/** Either picture may be null. */
function showStatistics(before, after) {
    drawHistogram(byId('histogram'), after?.histogram.colors ?? []);
    const [low, high] = byId('axis').children;
    const formatted = value =>
        after ? String(Math.abs(value) >= 1000 ? Math.round(value) : +value.toPrecision(4)) : '';
    low.textContent = formatted(after?.histogram.low);
    high.textContent = formatted(after?.histogram.high);

    const clipped = byId('clipped');
    if (!after?.clipped)
        return clipped.replaceChildren(after ? 'Clipped: none, as floats have no limits' : '');
    const was = before?.clipped ? `, and ${asPercent(before.clipped.either)} before` : '';
    clipped.replaceChildren(make('b', {}, `Clipped: ${asPercent(after.clipped.either)}`),
                            ` of the pixels${was}\n`,
                            make('span', {className: 'hint'},
                                 `${asPercent(after.clipped.low)} at the lowest value, ` +
                                     `${asPercent(after.clipped.high)} at the highest`));
}
