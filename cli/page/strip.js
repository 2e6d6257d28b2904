// The thumbnails of a folder. It may have a million files, so only those in sight have elements or are read.

const stripPitch = 108;
/** Browsers cut a wider element short. Beyond it, a pixel of scrolling passes more than one of the strip. */
const widestTrack = 8e6;
const mostThumbnailsKept = 500;

class Strip {
    constructor(names, onChoose) {
        this.element = byId('strip');
        this.names = names;
        this.onChoose = onChoose;
        this.chosen = 0;
        this.tiles = new Map();       // By the number of the file.
        this.thumbnails = new Map();  // The same: a canvas, or why there is none.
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

    /** Pixels of the strip for each of scrolling. */
    get gear() {
        const room = this.element.clientWidth;
        return this.length <= widestTrack ? 1 : (this.length - room) / (widestTrack - room);
    }

    choose(file) {
        if (file === this.chosen) return;
        this.chosen = file;
        const left = file * stripPitch;
        const start = clamp(this.element.scrollLeft * this.gear,
                            left + stripPitch + 8 - this.element.clientWidth, left);
        this.element.scrollLeft = start / this.gear;
        this.layOut();
        this.onChoose();
    }

    layOut() {
        const {scrollLeft, clientWidth} = this.element;
        const start = scrollLeft * this.gear;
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

    /** One at a time, which leaves the browser's other connections and the cores to the view. */
    async load() {
        for (let file;
             (file = [...this.tiles.keys()].find(each => !this.thumbnails.has(each))) !== undefined;) {
            const controller = new AbortController();
            this.loading = {file, controller};
            let thumbnail = make('canvas');
            try {
                const {answer, pixelsOf} = await askForPictures('thumbnail', {file}, controller.signal);
                drawPixels(thumbnail, pixelsOf(answer));
            } catch (error) {
                if (controller.signal.aborted) continue;
                thumbnail = make('span', {title: error.message}, 'unreadable');
            }
            this.thumbnails.set(file, thumbnail);
            this.tiles.get(file)?.firstElementChild.replaceChildren(thumbnail);
            if (this.thumbnails.size > mostThumbnailsKept)
                this.thumbnails.delete(this.thumbnails.keys().next().value);
        }
        this.loading = null;
    }
}
