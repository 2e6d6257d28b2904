// Edits the pipeline both as text and as a list of step cards. Only the server parses the text; a change on a
// card rewrites it.

class Editor {
    /** `onChange` is called when `pipeline` or `command` may have changed. */
    constructor(schemas, text, onChange) {
        this.schemas = new Map(schemas.map(schema => [schema.name, schema]));
        this.onChange = onChange;
        this.field = byId('text');
        this.steps = [];
        this.cards = [];
        this.lastValid = text;
        this.isInvalid = false;
        this.command = '';  // Empty while the text is invalid.
        this.size = null;
        this.white = 1;
        this.even = false;  // Whether resize rounds the sides that it derives to even numbers.
        this.runError = '';
        // Whether the last card gets the focus when the next outline arrives, as it has just been added.
        this.focusesLast = false;
        this.outline = new Refresher(signal => this.read(signal));

        this.field.addEventListener('input', () => {
            // Until the new outline arrives, the cards show an older text and must not be edited.
            byId('steps').inert = true;
            this.changed();
        });
        byId('new-step').append(...schemas.map(({name, help}) => make('option', {title: help}, name)));
        byId('new-step').value = 'exposure';
        byId('add').addEventListener('click', () => this.add(this.schemas.get(byId('new-step').value)));
        this.field.value = text;
        this.showSyntaxError(null);
        this.outline.refresh();
    }

    /** The pipeline to show: the text, or the last valid one while the text is known to be invalid. */
    get pipeline() { return this.isInvalid ? this.lastValid : this.field.value; }

    /** `size` and `white` set the ranges of sliders. `error` is why the steps cannot run on the image. */
    setImage(size, white, even, error) {
        this.runError = error;
        this.showErrors();
        if (String(size) === String(this.size) && white === this.white && even === this.even) return;
        this.size = size;
        this.white = white;
        this.even = even;
        this.outline.refresh();
    }

    changed() {
        this.isInvalid = false;
        this.markText(null);
        this.outline.refresh();
        this.onChange();
    }

    /** Has the server parse the text, and shows the steps or the syntax error. */
    async read(signal) {
        const pipeline = this.field.value;
        const [width, height] = this.size ?? [];
        const answer =
            await requestJson('outline', {pipeline, width, height, even: this.even}, signal).catch(error => {
                if (error instanceof RequestError) return {error};
                throw error;
            });
        if (pipeline !== this.field.value) return;
        this.isInvalid = 'error' in answer;
        this.command = answer.command ?? '';
        this.showSyntaxError(answer.error);
        if (!this.isInvalid) {
            this.lastValid = pipeline;
            this.steps = answer.steps;
            byId('steps').inert = false;
            this.showSteps();
        }
        this.focusesLast = false;
        byId('add').disabled = this.isInvalid;
        this.onChange();
    }

    showSyntaxError(mistake) {
        const place = mistake?.column ? `Column ${mistake.column}: ` : '';
        byId('mistake').textContent = mistake ? place + mistake.message : '';
        this.field.ariaInvalid = Boolean(mistake);
        this.markText(mistake?.column);
    }

    /** Highlights the word that starts at `column`, or nothing if there is no column. */
    markText(column) {
        // The extra space gives an error at the end of the text something to mark.
        const characters = [...this.field.value, ' '];
        const start = column ? column - 1 : characters.length;
        const [, word = '', rest = ''] = characters.slice(start).join('').match(/^([\w.+-]+|.)(.*)$/su) ?? [];
        byId('underlay').replaceChildren(characters.slice(0, start).join(''), make('mark', {}, word), rest);
    }

    showSteps() {
        const names = list => list.map(({name}) => name).join();
        if (names(this.cards) !== names(this.steps)) {
            const unused = this.cards;
            this.cards = this.steps.map(({name}) => {
                const index = unused.findIndex(card => card.name === name);
                return index < 0 ? this.makeCard(name) : unused.splice(index, 1)[0];
            });
        }
        const list = byId('steps');
        const elements = this.cards.map(card => card.element);
        if (elements.length !== list.children.length ||
            elements.some((element, index) => element !== list.children[index]))
            list.replaceChildren(...elements);
        for (const [index, card] of this.cards.entries())
            card.show(this.steps[index], this.white, index === 0, index === this.cards.length - 1);
        this.showErrors();
        if (this.focusesLast) {
            const card = elements.at(-1);
            (card?.querySelector(':scope > .control :is(input, select)') ?? card?.querySelector('button'))
                ?.focus();
        }
    }

    showErrors() {
        const [, number, message] = this.runError.match(/^step (\d+), (.*)$/s) ?? [];
        for (const [index, card] of this.cards.entries())
            card.showError(this.steps[index].error ?? (index + 1 === Number(number) ? message : ''));
    }

    makeCard(name) {
        const card = new StepCard(this.schemas.get(name), (index, value) => this.set(card, index, value),
                                  move => this.move(card, move));
        return card;
    }

    /** Sets one argument and rewrites that step's text. The other steps keep their text as it was typed. */
    set(card, index, value) {
        const step = this.steps[this.cards.indexOf(card)];
        const parameters = this.schemas.get(step.name).parameters;
        const excluded = numbersIn(value).length > 0 ? parameters[index].slider?.excludes ?? [] : [];
        step.values[index] = value;
        // Arguments are named from the first that is left out or has a default, and positional before it.
        let hasGap = false;
        const written = parameters.flatMap(({name, default: fallback}, place) => {
            if (excluded.includes(name)) step.values[place] = '';
            const given = step.values[place];
            hasGap ||= given === '' || fallback !== '';
            return given === '' ? [] : hasGap ? `${name}=${given}` : given;
        });
        step.text = `${step.name}(${written.join(', ')})`;
        this.write();
    }

    move(card, move) {
        const index = this.cards.indexOf(card);
        if (!this.cards[index + move]) return;
        for (const list of [this.steps, this.cards]) {
            const taken = list.splice(index, 1);
            if (move !== 0) list.splice(index + move, 0, ...taken);
        }
        this.showSteps();
        const next = move === 0 ? this.cards[index] ?? this.cards.at(-1) : card;
        (next?.buttons.get(move) ?? byId('new-step')).focus();
        this.write();
    }

    add(schema) {
        const text = this.field.value.trim();
        this.field.value = text === '' ? schema.example : `${text} | ${schema.example}`;
        this.focusesLast = true;
        this.field.dispatchEvent(new Event('input'));
    }

    /** Rebuilds the text from the steps. */
    write() {
        this.field.value = this.steps.map(step => step.text).join(' | ');
        this.changed();
    }
}
