//! What an answer or an argument may rest on: the task, the inputs, the author's and the person's
//! words, and successful tool results. What a model wrote is never among them.

use std::cell::OnceCell;
use std::rc::Rc;

use serde_json::Value;

use crate::template::Excerpt;
use crate::text::hosts::{bare, is_a_file, urls_in};
use crate::text::json::text_of;
use crate::text::names;
use crate::text::records::{List, Records};
use crate::text::terms::{Stems, for_each_stem};
use crate::text::values::{Index, Mention};
use crate::workflow::{BuiltInTool, Grounding, Workflow};

#[derive(Default)]
pub(in crate::flow) struct Sources {
    /// What was known before each fork, which all its branches share.
    shared: Vec<Rc<[Source]>>,
    /// How many of those came from the run that this one branched from.
    inherited: usize,
    own: Vec<Source>,
    /// Some agent cites or may read documents, so the places of results are kept.
    pub keeps_places: bool,
    /// A tool has given something that is not blank.
    pub has_result: bool,
    /// The same, since this run branched off.
    has_new_result: bool,
}

/// A part of a result, and where it is from.
#[derive(Default)]
pub(in crate::flow) struct Quotable {
    pub place: String,
    /// Of its start, if the place is a file.
    pub line: Option<u64>,
    pub text: String,
    /// It is of a file or a page, and so may be about anything.
    pub is_document: bool,
}

impl Quotable {
    /// Its place without the page, the slide or the sheet.
    pub fn document(&self) -> &str {
        self.place.split(", ").next().unwrap_or_default()
    }
}

/// What is known of a result's form, from its kind of tool.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::flow) enum ResultForm {
    #[default]
    Unknown,
    /// Parts of files. To count or add up their rows would leave the rest out.
    Excerpts,
    /// Some lines of a file that is too long to read at once.
    Portion,
    /// All of a file, or all that a script printed.
    Whole,
}

impl ResultForm {
    /// Stands between excerpts.
    pub const BREAK: &str = "\n\u{c}\n";
}

#[derive(Default)]
pub(in crate::flow) struct Source {
    text: String,
    origin: SourceOrigin,
    pub form: ResultForm,
    quotables: Vec<Quotable>,
    /// What a template read to make this text, or what a tool was called with. A model may have
    /// written that, so the source vouches only for what it added. What it passed on counts where
    /// it has a source of its own.
    passed_on: Option<Excerpt>,
    /// It comes of a model's script, query or memory, in which any text can be put together.
    is_composed: bool,
    // Most sources are never searched, so they are read on first use.
    index: OnceCell<Box<Index>>,
    passed_on_index: OnceCell<Box<Index>>,
    records: OnceCell<Option<Box<Records>>>,
    excerpts: OnceCell<Box<[Source]>>,
}

#[derive(Clone, Default, PartialEq)]
enum SourceOrigin {
    /// The task, an input or the person's words.
    #[default]
    Given,
    /// A template of the author's, as it is written.
    Template,
    Result {
        tool: String,
        args: Value,
    },
}

impl Source {
    pub fn tool(&self) -> Option<&str> {
        if let SourceOrigin::Result { tool, .. } = &self.origin { Some(tool) } else { None }
    }

    /// The plain arguments of the call that gave it.
    pub fn arguments(&self) -> impl Iterator<Item = (String, Value)> {
        let args = if let SourceOrigin::Result { args, .. } = &self.origin {
            args.as_object()
        } else {
            None
        };
        let is_plain = |(_, value): &(&String, &Value)| {
            value.is_number() || value.as_str().is_some_and(|text| text.len() <= 60)
        };
        args.into_iter()
            .flatten()
            .filter(is_plain)
            .map(|(name, value)| (name.clone(), value.clone()))
    }

    pub fn records(&self) -> Option<&Records> {
        self.tool().filter(|_| self.form != ResultForm::Excerpts)?;
        self.records.get_or_init(|| Records::of(&self.text).map(Box::new)).as_deref()
    }

    /// Of the passages that a search gave, those that have `mention`. Each may be rows of a table.
    pub fn excerpts_with(&self, mention: &Mention) -> impl Iterator<Item = &Self> {
        let excerpt =
            |text: &str| Self { text: text.into(), origin: self.origin.clone(), ..Self::default() };
        let all = self.excerpts.get_or_init(|| match self.form {
            ResultForm::Excerpts => self.text.split(ResultForm::BREAK).map(excerpt).collect(),
            _ => Box::default(),
        });
        all.iter().filter(|excerpt| excerpt.holds(&|index| index.supports(mention)))
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.text.lines()
    }

    /// The lines of a result that is a plain list.
    pub fn items(&self) -> Option<List> {
        (self.form == ResultForm::Whole && self.records().is_none())
            .then(|| List::of_lines(&self.text))?
    }

    pub fn has_amount(&self, mention: &Mention) -> bool {
        self.holds(&|index| index.has_amount(mention))
    }

    pub fn mentions(&self, value: &str) -> bool {
        self.holds(&|index| index.has_whole(value))
    }

    fn holds(&self, has: &impl Fn(&Index) -> bool) -> bool {
        has(self.index.get_or_init(|| Index::of(&self.text).into()))
            && !self.passed_on.as_ref().is_some_and(|excerpt| {
                has(self.passed_on_index.get_or_init(|| Index::of(&excerpt.text()).into()))
            })
    }
}

impl Sources {
    pub fn new(workflow: &Workflow) -> Self {
        let keeps_places = workflow.with_included().into_iter().any(|workflow| {
            let mut tools = workflow.tools.values().filter_map(|tool| tool.kind.built_in());
            workflow.local_agents().any(|agent| agent.grounding == Some(Grounding::Cite))
                || tools.any(BuiltInTool::gives_documents)
        });
        Self { keeps_places, ..Self::default() }
    }

    /// Notes the places of a result. That does not make a source of it.
    pub fn add_quotables(&mut self, quotables: Vec<Quotable>) {
        self.own.push(Source { quotables, ..Source::default() });
    }

    pub fn quotables(&self) -> impl Iterator<Item = &Quotable> {
        self.all().flat_map(|source| &source.quotables)
    }

    pub fn note_call(&mut self, has_result: bool) {
        self.has_result |= has_result;
        self.has_new_result |= has_result;
    }

    pub fn add_given(&mut self, text: impl Into<String>) {
        self.add(text.into(), SourceOrigin::Given, None);
    }

    pub fn add_template(&mut self, source: String) {
        self.add(source, SourceOrigin::Template, None);
    }

    pub fn add_rendered(&mut self, text: String, passed_on: Excerpt) {
        self.add(text, SourceOrigin::Given, Some(passed_on));
    }

    /// `repeated` is what the result may only have repeated of its call.
    pub fn add_result(&mut self, tool: String, args: Value, text: String, repeated: Excerpt) {
        self.add(text, SourceOrigin::Result { tool, args }, Some(repeated));
    }

    /// A mark for [`Self::take_back_since`].
    pub fn mark(&self) -> usize {
        self.own.len()
    }

    /// Takes back the templates that a tool has rendered, whose result is to be a source in their
    /// place. Gives what they read.
    pub fn take_back_since(&mut self, mark: usize) -> Excerpt {
        self.own.drain(mark.min(self.own.len())..).filter_map(|source| source.passed_on).collect()
    }

    /// No URL is taken from what was added after `mark`.
    pub fn note_composed_since(&mut self, mark: usize) {
        self.own.iter_mut().skip(mark).for_each(|source| source.is_composed = true);
    }

    pub fn note_form_since(&mut self, mark: usize, form: ResultForm) {
        self.own.iter_mut().skip(mark).for_each(|source| source.form = form);
    }

    /// Of a memory's URLs, only those with a scheme were checked when it was written.
    pub fn add_memories(&mut self, tool: String, text: String) {
        self.add_given(Vec::from_iter(urls_in(&text)).join("\n"));
        let mark = self.mark();
        self.add(text, SourceOrigin::Result { tool, args: Value::Null }, None);
        self.note_composed_since(mark);
    }

    /// The author's words that reach a model without being rendered.
    pub fn add_declared(&mut self, workflow: &Workflow) {
        let tools = workflow.tools.values().map(|tool| &tool.spec);
        let tools = tools.flat_map(|spec| [spec.description.clone(), spec.parameters.to_string()]);
        let agents = workflow
            .agents
            .values()
            .map(|agent| format!("{}: {}", agent.name(), agent.description()));
        let schemas = workflow.local_agents().filter_map(|agent| agent.output_schema.as_ref());
        let schemas = schemas.map(|schema| schema.json.to_string());
        let state = workflow.state.values().filter_map(|schema| schema.default()).map(text_of);
        self.add_given(
            tools.chain(agents).chain(schemas).chain(state).collect::<Vec<_>>().join("\n"),
        );
    }

    fn add(&mut self, text: String, origin: SourceOrigin, passed_on: Option<Excerpt>) {
        // Instructions are rendered again for every call.
        const RECENT: usize = 32;
        let is_same = |known: &Source| {
            known.text == text
                && known.origin == origin
                && (known.passed_on.is_none() || passed_on.is_some())
        };
        if !text.trim().is_empty() && !self.own.iter().rev().take(RECENT).any(is_same) {
            self.own.push(Source { text, origin, passed_on, ..Source::default() });
        }
    }

    pub fn support(&self, mention: &Mention) -> bool {
        self.supporting(mention).next().is_some()
    }

    /// The newest first.
    pub fn supporting(&self, mention: &Mention) -> impl Iterator<Item = &Source> {
        self.all().rev().filter(|source| source.holds(&|index| index.supports(mention)))
    }

    /// The tools' results, the newest first.
    pub fn results(&self) -> impl Iterator<Item = &Source> {
        self.all().rev().filter(|source| source.tool().is_some())
    }

    /// Whether some rows of a long table have been read, and nothing has been run over the rest.
    pub fn have_only_part_of_a_table(&self) -> bool {
        let is_of_a_table = |source: &Source| {
            let rows = source.text.rsplit_once('\n').and_then(|(rows, _note)| Records::of(rows));
            source.form == ResultForm::Portion && rows.is_some_and(|it| !it.lists.is_empty())
        };
        self.results().any(is_of_a_table) && self.results().all(|it| it.form != ResultForm::Whole)
    }

    pub fn have_whole(&self, value: &str) -> bool {
        self.any(&|index| index.has_whole(value))
    }

    /// Whether a source has one of these, in any case, even as part of a word.
    pub fn have_any(&self, spellings: &[&str]) -> bool {
        let mut texts = self.all().map(|source| source.text.to_lowercase());
        texts.any(|text| spellings.iter().any(|spelling| text.contains(spelling)))
    }

    /// Those of `stems` that no source has.
    pub fn lacking(&self, mut stems: Stems) -> Stems {
        for source in self.all() {
            for_each_stem(&source.text, |stem| _ = stems.swap_remove(stem));
        }
        stems
    }

    /// Whether a source has `url` letter for letter, so that no model can have put data into it.
    /// People leave out the scheme and the last slash, but a scheme makes no URL of a file's name.
    pub fn have_address(&self, url: &str) -> bool {
        let bare = bare(url);
        let written = if is_a_file(bare) { format!("://{bare}") } else { bare.to_owned() };
        let mut sources = self.all().rev().filter(|source| !source.is_composed);
        sources.any(|source| source.text.contains(&written) && source.mentions(bare))
    }

    /// Whether one of the author's templates ends a sentence with the whole of `reply`, as
    /// "If no passage answers it, reply: Not found" does.
    pub fn dictate(&self, reply: &str) -> bool {
        let reply = names::letters(reply);
        let templates = self.all().filter(|source| source.origin == SourceOrigin::Template);
        let mut sentences = templates.flat_map(|source| source.text.split(['.', '\n', '。']));
        reply.chars().count() > 4 && sentences.any(|it| names::letters(it).ends_with(&reply))
    }

    /// The newest come first, since they are the likeliest.
    fn any(&self, has: &impl Fn(&Index) -> bool) -> bool {
        self.all().rev().any(|source| source.holds(has))
    }

    fn all(&self) -> impl DoubleEndedIterator<Item = &Source> {
        self.shared.iter().flat_map(|sources| sources.iter()).chain(&self.own)
    }

    /// Makes all that is known so far visible to the branches that are about to start.
    pub fn share(&mut self) {
        if !self.own.is_empty() {
            self.shared.push(std::mem::take(&mut self.own).into());
        }
    }

    /// Keeps a branch that has ended small, since a batch holds thousands until it is joined.
    pub fn shrink(&mut self) {
        self.shared.drain(..std::mem::take(&mut self.inherited));
        if !self.has_new_result {
            self.own.clear();
        }
        for source in &mut self.own {
            (source.index, source.passed_on_index, source.records) = Default::default();
        }
        self.own.shrink_to_fit();
        self.shared.shrink_to_fit();
    }

    pub fn branch(&self) -> Self {
        Self {
            shared: self.shared.clone(),
            inherited: self.shared.len(),
            own: Vec::new(),
            has_new_result: false,
            ..*self
        }
    }

    /// Takes over what a branch or a nested run added.
    pub fn merge(&mut self, branch: Self) {
        // What the branch shared with branches of its own is still new to this run.
        self.shared.extend(branch.shared.into_iter().skip(branch.inherited));
        self.own.extend(branch.own);
        self.has_result |= branch.has_result;
        self.has_new_result |= branch.has_new_result;
    }
}
