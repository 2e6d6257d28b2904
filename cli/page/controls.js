// The controls of one step, generated from its schema. Each value is text, as it would be written in a
// pipeline. An empty value means the default.

const maxSliders = 8;
let controlCount = 0;

/** The numbers in a value that is a number or a flat list. Empty for any other value. */
function numbersIn(value) {
    const items = value.replace(/^[[(](.*?),?\s*[\])]$/s, '$1').split(',');
    const numbers = items.map(item => item.trim() === '' ? NaN : Number(item));
    return numbers.every(Number.isFinite) ? numbers : [];
}

/** Rejects a value such as `2,5`, whose second half would become the step's next argument. */
function isOneValue(value) { return /^[[('"]/.test(value) || !/[,|=()]/.test(value); }

/** The range of a level's slider, converted from fractions of white to whole stored values. */
function inStoredUnits({low, high, side}, white) {
    return {low: Math.ceil(low * white), high: Math.ceil(high * white), step: 1, side};
}

/** The field or menu of one parameter, with a slider for each of its numbers. */
class Control {
    constructor(stepName, parameter, onChange) {
        this.name = `${stepName} ${parameter.name}`;
        this.parameter = parameter;
        this.onChange = onChange;
        this.sliders = [];
        this.numbers = [];
        this.white = 1;

        const choices =
            parameter.kind === 'choice' ? parameter.choices : parameter.slider?.stops.map(String) ?? [];
        this.isChoice = choices.length > 0;
        this.field = this.isChoice ?
            make('select', {}, ...choices.map(choice => new Option(choice))) :
            make('input', {type: 'text', spellcheck: false, placeholder: parameter.default});
        Object.assign(this.field, {id: `control-${++controlCount}`, ariaLabel: this.name});
        this.field.addEventListener('input', () => this.read());
        this.warning = make('p', {className: 'error wide', hidden: true}, 'Give one value: 2.5, or [1, 2]');
        const label = make('label', {htmlFor: this.field.id}, parameter.name);
        this.element =
            make('div', {className: 'control', title: parameter.help}, label, this.field, this.warning);
    }

    read() {
        const value = this.field.value.trim();
        this.warning.hidden = isOneValue(value);
        if (this.warning.hidden) this.onChange(value);
    }

    /**
     * `size` is the size of the step's input, if known. `taken` is subtracted from the slider's maximum.
     * `white` is the number that means white in the step's units.
     */
    show(value, size, taken, white) {
        this.white = this.parameter.level ? white : 1;
        // A default level is a fraction of white, so it is scaled for display in stored units.
        const isScaled = this.white !== 1 && this.parameter.default !== '';
        const text = value || (isScaled ? String(this.parameter.default * white) : this.parameter.default);
        if (this.isChoice) {
            this.field.value = String(numbersIn(text)[0] ?? text.replace(/['"]/g, ''));
        } else if (document.activeElement !== this.field) {
            this.field.value = text;
            this.warning.hidden = true;
        }
        if (this.parameter.slider && !this.isChoice) this.showSliders(numbersIn(text), size, taken);
        this.field.classList.toggle('wide', this.sliders.length !== 1);
    }

    showSliders(numbers, size, taken) {
        this.numbers = numbers;
        const count = numbers.length > maxSliders ? 0 : Math.max(numbers.length, 1);
        if (this.sliders.length !== count) {
            for (const slider of this.sliders) slider.remove();
            this.sliders = Array.from({length: count}, (_, index) => this.makeSlider(index, count));
            count === 1 ? this.field.before(...this.sliders) : this.field.after(...this.sliders);
        }
        const range = this.parameter.slider;
        const {low, high, step, side} = this.white === 1 ? range : inStoredUnits(range, this.white);
        // If the range is a multiple of the image's width or height, 1000 is used until that is known.
        const unit = side === null ? 1 : size?.[side] ?? 1000;
        for (const [index, slider] of this.sliders.entries()) {
            // Changing the range of a slider that is being dragged would make its value jump.
            if (document.activeElement === slider) continue;
            const number = numbers[index] ?? clamp(unit, low, high * unit);
            // The range is extended by whole steps to include a number that was typed below it.
            const outside = Math.ceil(Math.max(low - number, 0) / step);
            Object.assign(slider, {
                min: +(low - outside * step).toPrecision(12),
                max: Math.max(high * unit - taken, number),
                step
            });
            slider.value = number;
        }
    }

    makeSlider(index, count) {
        const slider =
            make('input', {type: 'range', ariaLabel: count === 1 ? this.name : `${this.name} ${index}`});
        slider.classList.toggle('wide', count > 1);
        slider.addEventListener('input', () => {
            this.numbers[index] = slider.valueAsNumber;
            this.field.value = count === 1 ? slider.value : `[${this.numbers.join(', ')}]`;
            this.read();
        });
        return slider;
    }
}

/** One step in the list: its controls, and buttons that move or remove it. */
class StepCard {
    /**
     * `onChange` receives a parameter's index and value. `onMove` receives -1, 1, or 0 to remove the step.
     */
    constructor(schema, onChange, onMove) {
        this.name = schema.name;
        const button = (symbol, action, move) =>
            make('button',
                 {ariaLabel: `${action} ${schema.name}`, title: action, onclick: () => onMove(move)}, symbol);
        this.buttons = new Map([
            [-1, button('↑', 'Move up', -1)], [1, button('↓', 'Move down', 1)], [0, button('✕', 'Remove', 0)]
        ]);
        this.controls = schema.parameters.map(
            (parameter, index) => new Control(schema.name, parameter, value => onChange(index, value)));
        this.error = make('p', {className: 'error'});

        // Minor parameters such as borders are folded away, as they would push the other steps out of sight.
        const minor = this.controls.filter(({parameter}) => parameter.default !== '' && !parameter.slider);
        const folded = minor.length > 1 ? minor : [];
        const title = make('div', {className: 'title'}, make('h3', {title: schema.help}, schema.name),
                           ...this.buttons.values());
        this.element =
            make('li', {}, title,
                 ...this.controls.filter(each => !folded.includes(each)).map(each => each.element));
        if (folded.length > 0) {
            const summary = make('summary', {}, folded.map(each => each.parameter.name).join(', '));
            this.element.append(make('details', {}, summary, ...folded.map(each => each.element)));
        }
        this.element.append(this.error);
    }

    show(step, white, isFirst, isLast) {
        const textOf = name => step.values[this.controls.findIndex(each => each.parameter.name === name)];
        const isStored = textOf('units')?.includes('stored');
        for (const [index, control] of this.controls.entries()) {
            const taken = Number(textOf(control.parameter.slider?.less)) || 0;
            control.show(step.values[index], step.size, taken, isStored ? white : 1);
        }
        // This avoids `disabled`, which would take the focus away.
        this.buttons.get(-1).ariaDisabled = isFirst;
        this.buttons.get(1).ariaDisabled = isLast;
    }

    showError(message) {
        this.error.textContent = message;
        this.element.classList.toggle('failing', message !== '');
    }
}
