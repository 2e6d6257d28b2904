// Joins the parts, and keeps the pictures true to them.

class Preview {
    constructor(start) {
        this.start = start;
        this.view = new Refresher(signal => this.fetchView(signal), busy => byId('stage').ariaBusy = busy);
        this.pixel = new Refresher(signal => this.fetchPixel(signal));
        this.asked = null;  // The pipeline of the latest view.
        this.shown = null;  // What the pictures on the stage are of.

        // First, as it takes room from the stage.
        this.strip = start.folder ? new Strip(start.files, () => this.chooseFile()) : null;
        this.stage = new Stage(start.limits, () => this.view.refresh(), () => this.pixel.refresh());
        this.editor = new Editor(start.steps, start.pipeline, () => this.followEditor());
        this.actions = new Actions(this.editor, () => this.file);
        for (const id of ['page', 'bands', 'stretch']) byId(id).addEventListener('input', () => this.view.refresh());
        byId('page').disabled = start.page !== null;
        this.chooseFile();
    }

    get file() { return this.strip?.chosen ?? 0; }

    chooseFile() {
        const name = this.start.files[this.file];
        byId('name').textContent = byId('name').title = name;
        document.title = `${name} – pixweld preview`;
        byId('page').value = this.start.page ?? 0;
        this.view.refresh();
    }

    followEditor() {
        this.actions.update();
        if (this.editor.pipeline === this.asked) return;
        this.asked = this.editor.pipeline;
        this.view.refresh();
    }

    async fetchView(signal) {
        const numberIn = input => clamp(Math.floor(input.valueAsNumber || 0), 0, Number(input.max || Infinity));
        const [red, green, blue] = [...byId('bands').children].map(numberIn);
        const subject = {file: this.file, page: numberIn(byId('page')), pipeline: this.editor.pipeline};
        const display = {stretch: byId('stretch').value, red, green, blue, known: this.stage.pictures.before?.key};
        this.asked = subject.pipeline;
        const begin = performance.now();
        try {
            const {answer, pixelsOf} =
                await askForPictures('view', {...subject, ...display, ...this.stage.camera.request}, signal);
            this.showView(answer, pixelsOf, performance.now() - begin);
        } catch (error) {
            if (!(error instanceof Refusal)) throw error;
            // The editor shows a mistake in the text, and then asks again with the last good one.
            if (error.column) return;
            this.showView({error: error.message, before: null, after: null});
        }
        this.shown = subject;
        this.pixel.refresh();
    }

    showView({image, bands, before, after, error = ''}, pixelsOf, milliseconds) {
        const stage = this.stage;
        stage.show('after', after, after && pixelsOf(after));
        if (before !== undefined) stage.show('before', before, before && pixelsOf(before));
        byId('problem').textContent = error;
        this.editor.fit(image?.size ?? null, error);
        showMeasures(stage.pictures.before, after);
        byId('remarks').replaceChildren(...(after?.remarks ?? []).map(remark => make('li', {}, remark)));

        const source = image ? `${image.size.join('×')}, ${image.samples}` : '';
        const result = after ? `${after.image.join('×')}, ${after.samples}` : source;
        byId('facts').textContent = byId('facts').title = result === source ? source : `${source} → ${result}`;
        byId('timing').textContent = byId('timing').title =
            after ? `${after.milliseconds.toFixed(1)} ms for ${after.pixels.join('×')} pixels, ` +
                        `${milliseconds.toFixed(0)} ms in all, on ${after.device}` :
                    '';
        if (image) this.showChoices(image, bands);
    }

    showChoices({pages, frames}, bands) {
        byId('paging').hidden = pages === 1;
        byId('page').max = pages - 1;
        byId('page-kind').textContent = frames ? 'Frame' : 'Page';
        byId('page-range').textContent = `of 0–${pages - 1}`;
        byId('bands').hidden = bands === 0;
        for (const input of bands === 0 ? [] : byId('bands').children) {
            input.max = bands - 1;
            if (input.valueAsNumber >= bands) input.value = bands - 1;
        }
    }

    async fetchPixel(signal) {
        const probe = this.stage.probe;
        let text = '';
        if (probe && this.shown && this.stage.pictures.after) {
            const [x, y] = probe;
            // The view reports whatever goes wrong here too.
            const values = await ask('pixel', {...this.shown, x, y}, signal).catch(() => null);
            if (values) text = `x ${x}, y ${y}    before ${this.list(values.before)}    after ${this.list(values.after)}`;
        }
        if (!signal.aborted) byId('pixel').textContent = text;
    }

    /** Of many bands, there is room only for those that are shown. */
    list(samples) {
        if (samples.length <= 6) return samples.join(', ');
        const bands = [...byId('bands').children].map(input => clamp(input.valueAsNumber || 0, 0, samples.length - 1));
        return [...new Set(bands)].map(band => `[${band}] ${samples[band]}`).join(', ');
    }
}

try {
    new Preview(await ask('start', {}));
} catch (error) {
    byId('problem').textContent = error.message;
}
