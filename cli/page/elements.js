// Helpers for the DOM. No element is ever built from markup, so names and messages stay plain text whatever
// they contain.

const byId = id => document.getElementById(id);

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

const wholeNumberIn = (input, most) => clamp(Math.floor(input.valueAsNumber || 0), 0, most);

function make(tag, properties = {}, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
}

function drawPixels(canvas, pixels) {
    if (canvas.width !== pixels.width) canvas.width = pixels.width;
    if (canvas.height !== pixels.height) canvas.height = pixels.height;
    canvas.getContext('2d').putImageData(pixels, 0, 0);
}

/** `handle` returns whether it used the key. Keys with Ctrl, Alt or Meta are left to the browser. */
function onKey(element, handle) {
    element.addEventListener('keydown', event => {
        if (event.ctrlKey || event.altKey || event.metaKey || !handle(event)) return;
        event.preventDefault();
        event.stopPropagation();
    });
}
