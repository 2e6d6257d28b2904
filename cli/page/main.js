// Connects the page's components, and requests new pictures whenever their state changes.

class Preview {
    constructor(start) {
        this.start = start;
        this.view = new Refresher(signal => this.fetchView(signal), busy => byId('stage').ariaBusy = busy);
        this.pixel = new Refresher(signal => this.fetchPixel(signal));
        this.requestedPipeline = null;  // The pipeline of the latest view request.
        this.shown = null;              // The request whose pictures are on the stage.

        // The strip is created first, as it takes room from the stage.
        this.strip = start.folder ? new Strip(start.files, () => this.chooseFile()) : null;
        this.stage = new Stage(start.limits, () => this.view.refresh(), () => this.pixel.refresh());
        this.editor = new Editor(start.steps, start.pipeline, () => this.followEditor());
        this.actions = new Actions(this.editor, () => this.file);
        for (const id of ['page', 'bands', 'stretch'])
            byId(id).addEventListener('input', () => this.view.refresh());
        byId('page').addEventListener('change', () => byId('page').value = this.page);
        byId('page').disabled = start.page !== null;
        this.chooseFile();
    }

    get file() { return this.strip?.chosen ?? 0; }
    get page() { return wholeNumberIn(byId('page'), Number(byId('page').max)); }

    chooseFile() {
        const name = this.start.files[this.file];
        byId('name').textContent = byId('name').title = name;
        document.title = `${name} – pixweld preview`;
        byId('page').value = this.start.page ?? 0;
        this.view.refresh();
    }

    followEditor() {
        this.actions.update();
        if (this.editor.pipeline === this.requestedPipeline) return;
        this.requestedPipeline = this.editor.pipeline;
        this.view.refresh();
    }

    async fetchView(signal) {
        const [red, green, blue] = [...byId('bands').children].map(input => wholeNumberIn(input, 255));
        const subject = {file: this.file, page: this.page, pipeline: this.editor.pipeline};
        const request =
            {...subject, ...this.stage.camera.request, stretch: byId('stretch').value, red, green, blue};
        this.requestedPipeline = subject.pipeline;
        if (JSON.stringify(request) === JSON.stringify(this.shown)) return;
        const begin = performance.now();
        try {
            const known = this.stage.pictures.before?.key;
            const {answer, pixelsOf} = await requestPictures('view', {...request, known}, signal);
            this.showView(answer, pixelsOf, performance.now() - begin);
            this.shown = request;
        } catch (error) {
            // The editor reports a syntax error, and then requests the view of the last valid text.
            if (signal.aborted || error.column) return;
            this.showView({error: error.message, before: null, after: null});
            this.shown = null;
        }
        this.pixel.refresh();
    }

    showView({image, bands, before, after, error = ''}, pixelsOf, milliseconds) {
        const stage = this.stage;
        stage.show('after', after, after && pixelsOf(after));
        if (before !== undefined) stage.show('before', before, before && pixelsOf(before));
        byId('problem').textContent = error;
        this.editor.setImage(image?.size ?? null, image?.white ?? 1, image?.even ?? false, error);
        showStatistics(stage.pictures.before, after);
        byId('remarks').replaceChildren(...(after?.remarks ?? []).map(remark => make('li', {}, remark)));

        const source = image ? `${image.size.join('×')}, ${image.samples}` : '';
        const result = after ? `${after.image.join('×')}, ${after.samples}` : source;
        byId('facts').textContent = byId('facts').title =
            result === source ? source : `${source} → ${result}`;
        byId('timing').textContent = byId('timing').title = after ?
            `${after.milliseconds.toFixed(1)} ms for ${after.pixels.join('×')} pixels, ` +
                `${milliseconds.toFixed(0)} ms in all, on ${after.device}` :
            '';
        // If a page cannot be read, the page field stays visible so that the user can choose another.
        if (image || this.page === 0) this.showChoices(image ?? {pages: 1}, bands ?? 0);
    }

    /** Shows the fields for the page or frame, and for the displayed channels, if there is a choice. */
    showChoices({pages, frames}, bands) {
        byId('paging').hidden = pages === 1;
        byId('page').max = pages - 1;
        byId('page-kind').textContent = frames ? 'Frame' : 'Page';
        byId('page-range').textContent = `of 0–${pages - 1}`;
        byId('bands').hidden = bands === 0;
        for (const input of byId('bands').children) input.max = bands - 1;
    }

    async fetchPixel(signal) {
        const {probe, pictures} = this.stage;
        let text = '';
        // Asking about a page that is being replaced would make the server load it again.
        if (probe && pictures.after && this.shown.file === this.file && this.shown.page === this.page) {
            const [x, y] = probe;
            // Errors are ignored, as the view request reports the same ones.
            const values = await requestJson('pixel', {...this.shown, x, y}, signal).catch(() => null);
            const listed = side => `    ${side} ${values[side].join(', ')}`;
            if (values) text = `x ${x}, y ${y}${listed('before')}${listed('after')}`;
        }
        if (!signal.aborted) byId('pixel').textContent = text;
    }
}

try {
    new Preview(await requestJson('start', {}));
} catch (error) {
    byId('problem').textContent = error.message;
}
