// The strip of a folder's thumbnails. A folder may have a million files, so only the visible ones get
// elements and are loaded.

/** The distance from one thumbnail to the next in CSS pixels: their width in page.css, and a gap. */
const stripPitch = 108;
/** Browsers truncate wider elements. A longer strip moves by more than one pixel per pixel of scrolling. */
const widestTrack = 8e6;
const maxCachedThumbnails = 500;

class Strip {
    constructor(names, onChoose) {
        this.element = byId('strip');
        this.names = names;
        this.onChoose = onChoose;
        this.chosen = 0;
        this.tiles = new Map();       // Keyed by the file's index.
        this.thumbnails = new Map();  // Keyed likewise. Each is a canvas, or an error label.
        this.loading = null;

        this.element.hidden = false;
        this.length = names.length * stripPitch + 8;
        byId('strip-track').style.width = `${Math.min(this.length, widestTrack)}px`;
        this.element.addEventListener('scroll', () => this.layOut());
        this.element.addEventListener('wheel', event => {
            if (event.deltaX === 0) this.element.scrollLeft += event.deltaY;
        }, {passive: true});
        new ResizeObserver(() => this.layOut()).observe(this.element);
        onKey(this.element, ({key}) => {
            const page = Math.floor(this.element.clientWidth / stripPitch);
            const all = names.length;
            const move =
                {ArrowLeft: -1, ArrowRight: 1, PageUp: -page, PageDown: page, Home: -all, End: all}[key];
            if (move) this.choose(clamp(this.chosen + move, 0, names.length - 1));
            return move;
        });
    }

    /** Pixels of the strip per pixel of scrolling. */
    get scrollRatio() {
        const room = this.element.clientWidth;
        return this.length <= widestTrack ? 1 : (this.length - room) / (widestTrack - room);
    }

    choose(file) {
        if (file === this.chosen) return;
        this.chosen = file;
        const left = file * stripPitch;
        const start = clamp(this.element.scrollLeft * this.scrollRatio,
                            left + stripPitch + 8 - this.element.clientWidth, left);
        this.element.scrollLeft = start / this.scrollRatio;
        this.layOut();
        this.onChoose();
    }

    layOut() {
        const {scrollLeft, clientWidth} = this.element;
        const start = scrollLeft * this.scrollRatio;
        const first = Math.max(Math.floor(start / stripPitch) - 1, 0);
        const last = Math.min(Math.ceil((start + clientWidth) / stripPitch), this.names.length - 1);
        for (const [file, tile] of this.tiles) {
            if (file >= first && file <= last) continue;
            tile.remove();
            this.tiles.delete(file);
            if (this.loading?.file === file) this.loading.controller.abort();
        }
        for (let file = first; file <= last; ++file) {
            if (!this.tiles.has(file))
                this.tiles.set(file, byId('strip-track').appendChild(this.makeTile(file)));
            const tile = this.tiles.get(file);
            tile.style.left = `${6 + file * stripPitch - start + scrollLeft}px`;
            tile.ariaSelected = file === this.chosen;
        }
        this.element.setAttribute('aria-activedescendant',
                                  this.tiles.has(this.chosen) ? `file-${this.chosen}` : '');
        if (!this.loading) this.load();
    }

    makeTile(file) {
        const name = this.names[file];
        const tile =
            make('div', {id: `file-${file}`, role: 'option', title: name, onclick: () => this.choose(file)},
                 make('figure', {}, this.thumbnails.get(file) ?? ''), make('p', {}, name));
        return Object.assign(tile, {ariaPosInSet: file + 1, ariaSetSize: this.names.length});
    }

    /** Loads thumbnails one at a time, leaving the other connections and cores free for the main view. */
    async load() {
        for (let file;
             (file = [...this.tiles.keys()].find(each => !this.thumbnails.has(each))) !== undefined;) {
            const controller = new AbortController();
            this.loading = {file, controller};
            let thumbnail = make('canvas');
            try {
                const {answer, pixelsOf} = await requestPictures('thumbnail', {file}, controller.signal);
                drawPixels(thumbnail, pixelsOf(answer));
            } catch (error) {
                if (controller.signal.aborted) continue;
                thumbnail = make('span', {title: error.message}, 'unreadable');
            }
            this.thumbnails.set(file, thumbnail);
            this.tiles.get(file)?.firstElementChild.replaceChildren(thumbnail);
            if (this.thumbnails.size > maxCachedThumbnails)
                this.thumbnails.delete(this.thumbnails.keys().next().value);
        }
        this.loading = null;
    }
}
