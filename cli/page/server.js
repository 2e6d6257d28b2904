// Requests to pixweld-preview, which serves this page. cli/preview/routes answers them.

const token = new URLSearchParams(location.search).get('token');

class RequestError extends Error {
    /** For a syntax error, `column` is its position in the pipeline's text, counted from 1. */
    constructor(message, column) {
        super(message);
        this.column = column;
    }
}

async function post(route, request, signal) {
    const options = {method: 'POST', headers: {'Content-Type': 'application/json'}, signal};
    const response =
        await fetch(`${route}?token=${token}`, {...options, body: JSON.stringify(request)}).catch(error => {
            throw signal?.aborted ? error : new RequestError('The preview has ended, or is out of reach.');
        });
    if (response.ok) return response;
    if (response.headers.get('Content-Type') !== 'application/json')
        throw new RequestError(await response.text());
    const {error, column} = await response.json();
    throw new RequestError(error, column);
}

async function requestJson(route, request, signal) { return (await post(route, request, signal)).json(); }

/** One reused buffer for each route. arrayBuffer() takes three times as long as reading into one. */
const buffers = new Map();

async function readBody(route, response) {
    if (!window.ReadableStreamBYOBReader) return new Uint8Array(await response.arrayBuffer());
    const size = Number(response.headers.get('Content-Length'));
    let buffer = buffers.get(route)?.byteLength >= size ? buffers.get(route) : new ArrayBuffer(size);
    const reader = response.body.getReader({mode: 'byob'});
    for (let filled = 0; filled < size;) {
        const {value, done} = await reader.read(new Uint8Array(buffer, filled, size - filled));
        if (done) throw new RequestError('The answer was cut short.');
        buffer = value.buffer;
        filled += value.length;
    }
    buffers.set(route, buffer);
    return new Uint8Array(buffer, 0, size);
}

/**
 * Decodes a ResponseBody of cli/preview/routes/response_body.hpp. `pixelsOf` takes a picture's entry in the
 * answer, and returns pixels that are valid until the next request to the same route.
 */
async function requestPictures(route, request, signal) {
    const body = await readBody(route, await post(route, request, signal));
    const bytes = body.buffer;
    const end = body.length - 4;
    const length = new DataView(bytes).getUint32(end, true);
    const answer = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, end - length, length)));
    const pixelsOf = ({offset, size: [width, height]}) =>
        new ImageData(new Uint8ClampedArray(bytes, offset, 4 * width * height), width, height);
    return {answer, pixelsOf};
}

/**
 * Keeps something up to date with one request at a time. A quick request is left to finish, so that a moving
 * slider shows pictures. A slow one is aborted in favour of the newer, which also stops the server's work.
 */
class Refresher {
    /** `work` receives an AbortSignal, and must read the page's state at the time when it is called. */
    constructor(work, onBusy = () => {}) {
        this.work = work;
        this.onBusy = onBusy;
        this.running = null;
        this.isStale = false;
        this.settled = Promise.resolve();  // Resolves when no request is running or due.
    }

    refresh() {
        const graceMilliseconds = 200;
        const running = this.running;
        if (running && !this.isStale)
            setTimeout(() => running.controller.abort(),
                       running.start + graceMilliseconds - performance.now());
        this.isStale = true;
        if (!running) this.settled = this.run();
    }

    async run() {
        this.onBusy(true);
        while (this.isStale) {
            this.isStale = false;
            const controller = new AbortController();
            this.running = {controller, start: performance.now()};
            await this.work(controller.signal)
                .catch(error => controller.signal.aborted || reportError(error));
        }
        this.running = null;
        this.onBusy(false);
    }
}
