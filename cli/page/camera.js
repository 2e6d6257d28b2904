// Where the image lies on the stage, by the rule of cli/preview/framing.cpp. Lengths are in the screen's own
// pixels, so that 100% is one of those for each of the image's. An `axis` is 0 across and 1 down.

class Camera {
    constructor(limits) {
        this.limits = limits;
        this.room = [1, 1];
        this.image = [1, 1];
        this.fit = 1;
        this.chosenZoom = null;  // Unless it fits.
        this.center = [0.5, 0.5];
    }

    get zoom() { return this.chosenZoom ?? this.fit; }

    get request() {
        const [[width, height], [x, y]] = [this.room, this.center];
        return {width, height, x, y, zoom: this.chosenZoom};
    }

    resize(room) {
        const width = clamp(room[0], 1, this.limits.side);
        const mostRows = Math.min(this.limits.side, Math.floor(this.limits.pixels / width));
        this.room = [width, clamp(room[1], 1, mostRows)];
    }

    length(axis) { return Math.max(Math.round(this.image[axis] * this.zoom), 1); }

    origin(axis) {
        const spare = this.room[axis] - this.length(axis);
        if (spare >= 0) return Math.floor(spare / 2);
        return clamp(Math.round(this.room[axis] / 2 - this.center[axis] * this.length(axis)), spare, 0);
    }

    /** From a point of the stage to shares of the image's width and height, and back. */
    shareAt(point) { return point.map((at, axis) => (at - this.origin(axis)) / this.length(axis)); }
    pointAt(share) { return share.map((at, axis) => this.origin(axis) + at * this.length(axis)); }

    pixelAt(point) {
        const pixel = this.shareAt(point).map((share, axis) => Math.floor(share * this.image[axis]));
        return pixel.every((at, axis) => at >= 0 && at < this.image[axis]) ? pixel : null;
    }

    /** Brings that place of the image as near to `point` as its edges allow. */
    bring(share, point) {
        this.center = share.map((at, axis) => {
            const margin = Math.min(this.room[axis] / 2 / this.length(axis), 0.5);
            return clamp(at + (this.room[axis] / 2 - point[axis]) / this.length(axis), margin, 1 - margin);
        });
    }

    get middle() { return this.room.map(length => length / 2); }

    zoomTo(zoom, point = this.middle) {
        const share = this.shareAt(point);
        this.chosenZoom = zoom === null ? null : clamp(zoom, Math.min(this.fit, 1), this.limits.zoom);
        this.bring(share, point);
    }

    /** Stops at 100% and at the fit on its way. */
    zoomBy(factor, point) {
        const zoom = this.zoom * factor;
        if ((zoom - 1) * (this.zoom - 1) < 0) return this.zoomTo(1, point);
        this.zoomTo(zoom <= this.fit && this.fit <= 1 ? null : zoom, point);
    }

    /** To the next power of two, up or down. */
    step(direction) {
        const power = Math.log2(this.zoom);
        const zoom = 2 ** (direction > 0 ? Math.floor(power) + 1 : Math.ceil(power) - 1);
        this.zoomTo(zoom <= this.fit && this.fit <= 1 ? null : zoom);
    }
}
