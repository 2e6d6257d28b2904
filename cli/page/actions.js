// The "Copy command" and "Download result" buttons.

class Actions {
    /** `chosenFile` returns the index of the file on the stage. */
    constructor(editor, chosenFile) {
        this.editor = editor;
        this.chosenFile = chosenFile;
        this.downloading = null;
        byId('copy').addEventListener('click', () => this.copy());
        byId('download')
            .addEventListener('click', () => this.downloading ? this.downloading.abort() : this.download());
    }

    update() {
        const {command} = this.editor;
        if (command !== byId('command').value && !this.downloading) this.say('');
        byId('command').value = command;
        byId('copy').disabled = command === '';
        byId('download').disabled = command === '' && !this.downloading;
        byId('download').textContent = this.downloading ? 'Cancel download' : 'Download result';
    }

    say(text, isError = false) {
        Object.assign(byId('outcome'), {textContent: text, className: isError ? 'error' : 'hint'});
    }

    async copy() {
        await this.editor.outline.settled;
        if (this.editor.command === '') return;
        try {
            await navigator.clipboard.writeText(this.editor.command);
            this.say('Copied. Run it where the preview was started.');
        } catch {
            byId('command').select();
            this.say('The browser keeps its clipboard closed: copy the selected text.', true);
        }
    }

    async download() {
        const {signal} = this.downloading = new AbortController();
        this.update();
        this.say('Computing the whole file…');
        try {
            const response =
                await post('download', {file: this.chosenFile(), pipeline: this.editor.pipeline}, signal);
            const name = decodeURIComponent(response.headers.get('Content-Disposition').split('\'\'')[1]);
            const address = URL.createObjectURL(await response.blob());
            make('a', {href: address, download: name}).click();
            // The URL is kept for a minute, as the browser may still be copying from it.
            setTimeout(() => URL.revokeObjectURL(address), 60000);
            this.say(`Downloaded ${name}`);
        } catch (error) {
            this.say(signal.aborted ? 'Cancelled.' : error.message, !signal.aborted);
        }
        this.downloading = null;
        this.update();
    }
}
