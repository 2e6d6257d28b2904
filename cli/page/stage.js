// The stage: the "before" and "after" pictures, the divider between them, and navigation by pointer and keys.

const arrows = {
    ArrowLeft: [-1, 0],
    ArrowRight: [1, 0],
    ArrowUp: [0, -1],
    ArrowDown: [0, 1]
};

class Stage {
    /** `onMove` is called when the visible region changes, and `onProbe` when `probe` does. */
    constructor(limits, onMove, onProbe) {
        this.element = byId('stage');
        this.camera = new Camera(limits);
        this.onMove = onMove;
        this.onProbe = onProbe;
        this.pictures = {before: null, after: null};
        this.probe = null;  // The pixel whose values are displayed.
        this.pointer = null;
        this.isMarked = false;  // Whether that pixel was chosen with the keyboard.
        this.setDivider(50);
        this.followSize();
        this.followPointer();
        this.followKeys();
        this.followDivider();
    }

    /** `picture` is an entry of a view's description, or null for none. */
    show(side, picture, pixels) {
        this.pictures[side] = picture;
        const canvas = byId(side).firstElementChild;
        const label = byId(`${side}-label`);
        canvas.hidden = label.hidden = !picture;
        if (picture) {
            drawPixels(canvas, pixels);
            let title = side === 'after' ? 'After' : 'Before';
            if (picture.moved) title += ', in the result’s geometry';
            label.replaceChildren(make('b', {}, title), picture.label && ` · ${picture.label}`);
        }
        byId('after').hidden = byId('divider').hidden = !this.pictures.after;
        const leading = this.pictures.after ?? this.pictures.before;
        if (leading) Object.assign(this.camera, {image: leading.image, fit: leading.fit});
        if (this.isMarked)
            this.setProbe(this.probe.map((at, axis) => Math.min(at, this.camera.image[axis] - 1)));
        this.place();
    }

    /** Positions the current pictures for the camera, so that they move before the server answers. */
    place() {
        const camera = this.camera;
        const split = Math.round(camera.viewport[0] * (this.pictures.after ? this.dividerPercent / 100 : 1));
        this.element.style.setProperty('--split', `${split / devicePixelRatio}px`);
        for (const [side, picture] of Object.entries(this.pictures)) {
            if (!picture) continue;
            const edgeAt = offset => {
                const fraction =
                    [0, 1].map(axis => (picture.corner[axis] + offset[axis]) / picture.shown[axis]);
                const [x, y] = camera.pointAt(fraction);
                return [side === 'after' ? x - split : x, y];
            };
            this.setBounds(byId(side).firstElementChild, edgeAt([0, 0]), edgeAt(picture.size));
        }
        byId('zoom').textContent = `${(100 * camera.zoom).toFixed(camera.zoom < 0.1 ? 1 : 0)}%`;
        byId('fit').ariaPressed = camera.chosenZoom === null;
        byId('actual').ariaPressed = camera.chosenZoom === 1;
        if (this.pointer) this.setProbe(camera.pixelAt(this.pointer));

        byId('marker').hidden = !this.isMarked;
        if (!this.isMarked) return;
        const around = (end, margin) =>
            camera.pointAt(this.probe.map((at, axis) => (at + end) / camera.image[axis]))
                .map(at => at + margin);
        this.setBounds(byId('marker'), around(0, -4), around(1, 4));
    }

    setBounds(element, from, to) {
        const [left, top] = from.map(Math.round);
        const box = {left, top, width: Math.round(to[0]) - left, height: Math.round(to[1]) - top};
        for (const [name, length] of Object.entries(box))
            element.style[name] = `${length / devicePixelRatio}px`;
    }

    moved() {
        this.place();
        this.onMove();
    }

    setProbe(pixel) {
        if (String(pixel) === String(this.probe)) return;
        this.probe = pixel;
        this.onProbe();
    }

    setDivider(percent) {
        this.dividerPercent = clamp(percent, 0, 100);
        byId('divider').ariaValueNow = Math.round(this.dividerPercent);
        this.place();
    }

    pointOf(event) {
        const box = this.element.getBoundingClientRect();
        // The centre of the device pixel, measured from the stage's corner as it is drawn.
        return [[event.clientX, box.left], [event.clientY, box.top]].map(
            ([at, corner]) =>
                Math.floor(at * devicePixelRatio) - Math.round(corner * devicePixelRatio) + 0.5);
    }

    /** Keeps the camera's viewport at the stage's size. */
    followSize() {
        const measure = () => {
            const box = this.element.getBoundingClientRect();
            const before = String(this.camera.viewport);
            this.camera.resize([box.width, box.height].map(length => Math.round(length * devicePixelRatio)));
            return String(this.camera.viewport) !== before;
        };
        measure();
        const follow = () => measure() && this.moved();
        new ResizeObserver(follow).observe(this.element);
        // Moving to another screen may change the pixel ratio without a resize.
        const followScreen = () =>
            matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener('change', () => {
                follow();
                followScreen();
            }, {once: true});
        followScreen();
    }

    followPointer() {
        const {element, camera} = this;
        let grabbed = null;
        element.addEventListener('pointerdown', event => {
            if (event.button !== 0) return;
            grabbed = camera.fractionAt(this.pointOf(event));
            element.setPointerCapture(event.pointerId);
        });
        element.addEventListener('lostpointercapture', () => grabbed = null);
        element.addEventListener('pointermove', event => {
            this.pointer = this.pointOf(event);
            this.isMarked = false;
            const before = String(camera.center);
            if (grabbed) camera.panTo(grabbed, this.pointer);
            String(camera.center) === before ? this.place() : this.moved();
        });
        element.addEventListener('pointerleave', () => {
            this.pointer = null;
            if (!this.isMarked) this.setProbe(null);
        });
        element.addEventListener('wheel', event => {
            event.preventDefault();
            const distance = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 40);
            camera.zoomBy(2 ** (-distance / 300), this.pointOf(event));
            this.moved();
        }, {passive: false});
        element.addEventListener('dblclick', event => {
            camera.zoomTo(camera.chosenZoom === 1 ? null : 1, this.pointOf(event));
            this.moved();
        });
    }

    followKeys() {
        const camera = this.camera;
        const zooms = [
            ['fit', '0', () => camera.zoomTo(null)],
            ['actual', '1', () => camera.zoomTo(1)],
            ['zoom-out', '-_', () => camera.step(-1)],
            ['zoom-in', '+=', () => camera.step(1)],
        ];
        for (const [id, keys, zoom] of zooms) {
            byId(id).addEventListener('click', () => {
                zoom();
                this.moved();
            });
            onKey(document.body, event => {
                if (!keys.includes(event.key) ||
                    event.target.matches('textarea, select, input:not([type=range])'))
                    return false;
                byId(id).click();
                return true;
            });
        }
        onKey(this.element, event => {
            const direction = arrows[event.key];
            if (direction) event.shiftKey ? this.moveMarker(direction) : this.pan(direction);
            return direction;
        });
    }

    pan(direction) {
        const camera = this.camera;
        camera.panTo(camera.fractionAt(camera.middle),
                     camera.middle.map((at, axis) => at * (1 - direction[axis] / 4)));
        this.moved();
    }

    moveMarker(direction) {
        const camera = this.camera;
        const isInView = pixel => camera.pointAt(pixel.map((at, axis) => (at + 0.5) / camera.image[axis]))
                                      .every((at, axis) => at >= 0 && at < camera.viewport[axis]);
        // A reduced image has several pixels to each screen pixel, and the marker must visibly move.
        const stride = Math.ceil(1 / camera.zoom);
        const next =
            this.probe?.map((at, axis) => clamp(at + stride * direction[axis], 0, camera.image[axis] - 1));
        const pixel = next && isInView(next) ? next : camera.pixelAt(camera.middle);
        this.pointer = null;
        this.isMarked = pixel !== null;
        this.setProbe(pixel);
        this.place();
    }

    followDivider() {
        const divider = byId('divider');
        divider.addEventListener('pointerdown', event => {
            event.stopPropagation();
            divider.setPointerCapture(event.pointerId);
        });
        divider.addEventListener('pointermove', event => {
            const box = this.element.getBoundingClientRect();
            if (divider.hasPointerCapture(event.pointerId))
                this.setDivider(100 * (event.clientX - box.left) / box.width);
        });
        const moves = {ArrowLeft: -2, ArrowDown: -2, ArrowRight: 2, ArrowUp: 2, Home: -100, End: 100};
        onKey(divider, event => {
            if (moves[event.key]) this.setDivider(this.dividerPercent + moves[event.key]);
            return moves[event.key];
        });
    }
}
