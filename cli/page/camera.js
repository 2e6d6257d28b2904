// Where the image lies on the stage, by the same rule as cli/preview/render/visible_region.cpp. Lengths are
// in device pixels, so a zoom of 100% is one device pixel per image pixel. An `axis` is 0 for x and 1 for y.

class Camera {
    constructor(limits) {
        this.limits = limits;
        this.viewport = [1, 1];
        this.image = [1, 1];
        this.fit = 1;
        this.chosenZoom = null;  // null to fit the image in.
        this.center = [0.5, 0.5];
    }

    get zoom() { return this.chosenZoom ?? this.fit; }

    /** The camera's fields of a view request. */
    get request() {
        const [[width, height], [x, y]] = [this.viewport, this.center];
        return {width, height, x, y, zoom: this.chosenZoom};
    }

    resize(viewport) {
        const width = clamp(viewport[0], 1, this.limits.side);
        const maxRows = Math.min(this.limits.side, Math.floor(this.limits.pixels / width));
        this.viewport = [width, clamp(viewport[1], 1, maxRows)];
    }

    /** The image's length on the stage, including what lies outside the viewport. */
    length(axis) { return Math.max(Math.round(this.image[axis] * this.zoom), 1); }

    /** Where the image starts on the stage. An image that fits is centred. */
    origin(axis) {
        const spare = this.viewport[axis] - this.length(axis);
        if (spare >= 0) return Math.floor(spare / 2);
        return clamp(Math.round(this.viewport[axis] / 2 - this.center[axis] * this.length(axis)), spare, 0);
    }

    /**
     * Converts a point on the stage to fractions of the image's width and height. `pointAt` converts back.
     */
    fractionAt(point) { return point.map((at, axis) => (at - this.origin(axis)) / this.length(axis)); }
    pointAt(fraction) { return fraction.map((at, axis) => this.origin(axis) + at * this.length(axis)); }

    pixelAt(point) {
        const pixel = this.fractionAt(point).map((fraction, axis) => Math.floor(fraction * this.image[axis]));
        return pixel.every((at, axis) => at >= 0 && at < this.image[axis]) ? pixel : null;
    }

    /** Pans so that the image position `fraction` is as near to `point` as the image's edges allow. */
    panTo(fraction, point) {
        this.center = fraction.map((at, axis) => {
            const margin = Math.min(this.viewport[axis] / 2 / this.length(axis), 0.5);
            return clamp(at + (this.viewport[axis] / 2 - point[axis]) / this.length(axis), margin,
                         1 - margin);
        });
    }

    get middle() { return this.viewport.map(length => length / 2); }

    zoomTo(zoom, point = this.middle) {
        const fraction = this.fractionAt(point);
        this.chosenZoom = zoom === null ? null : clamp(zoom, Math.min(this.fit, 1), this.limits.zoom);
        this.panTo(fraction, point);
    }

    /** Multiplies the zoom, but stops at 100% and at the fitting zoom. */
    zoomBy(factor, point) {
        const zoom = this.zoom * factor;
        if ((zoom - 1) * (this.zoom - 1) < 0) return this.zoomTo(1, point);
        this.zoomTo(zoom <= this.fit && this.fit <= 1 ? null : zoom, point);
    }

    /** Zooms in or out to the next power of two. */
    step(direction) {
        const power = Math.log2(this.zoom);
        const zoom = 2 ** (direction > 0 ? Math.floor(power) + 1 : Math.ceil(power) - 1);
        this.zoomTo(zoom <= this.fit && this.fit <= 1 ? null : zoom);
    }
}
