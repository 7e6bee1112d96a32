//! Rendering a workflow's templates during a run.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::Value;

use super::{Effects, Findings, Scope, Sources, StateStore};
use crate::host::Stop;
use crate::model::{Piece, Sealed, SealedJson};
use crate::template::TemplateContext;
use crate::text::cut_middle;
use crate::text::json::text_of;
use crate::workflow::{Prompt, Strand, Template, Tree};

/// Each method takes the names that its template sees beyond those of the scope.
pub(in crate::flow) struct Renderer<'r, 'a> {
    pub effects: &'r mut Effects<'a>,
    pub findings: &'r mut Findings,
    pub store: &'r StateStore,
    pub sources: &'r mut Sources,
    pub scope: &'r Scope<'a>,
}

impl Renderer<'_, '_> {
    /// What the author's template adds to the values that it reads becomes a source.
    pub async fn value(
        &mut self,
        template: &Template,
        extra: &TemplateContext,
    ) -> Result<Value, Stop> {
        let names = self.names(template, extra).await?;
        let value = self.render(template, &names)?;
        self.sources.add_template(template.source());
        if template.paths().next().is_some() {
            self.sources.add_rendered(text_of(&value), names.excerpt(template.paths()));
        }
        Ok(value)
    }

    pub async fn text(
        &mut self,
        template: &Template,
        extra: &TemplateContext,
    ) -> Result<String, Stop> {
        Ok(text_of(&self.value(template, extra).await?))
    }

    pub async fn optional_text(
        &mut self,
        template: Option<&Template>,
        extra: &TemplateContext,
    ) -> Result<Option<String>, Stop> {
        let Some(template) = template else { return Ok(None) };
        self.text(template, extra).await.map(Some)
    }

    /// For a template that the run can do without: `None` if a failed reply left nothing to make
    /// it from.
    pub async fn value_if_possible(
        &mut self,
        template: &Template,
        extra: &TemplateContext,
    ) -> Result<Option<Value>, Stop> {
        match self.value(template, extra).await {
            Err(Stop::Invalid(_)) if self.findings.has_fallen_short() => {
                let message = format!(
                    "`{}` could not be worked out from an incomplete answer",
                    shown(template)
                );
                self.findings.warn(self.effects, message);
                Ok(None)
            }
            rendered => rendered.map(Some),
        }
    }

    /// For a template that reads what came from outside: `None` if that lacks what it reads.
    pub async fn value_from_outside(
        &mut self,
        template: &Template,
        extra: &TemplateContext,
    ) -> Result<Option<Value>, Stop> {
        Ok(template.render(&self.names(template, extra).await?).ok())
    }

    pub async fn holds(
        &mut self,
        condition: &Template,
        extra: &TemplateContext,
    ) -> Result<bool, Stop> {
        let names = self.names(condition, extra).await?;
        Ok(Template::is_true(&self.render(condition, &names)?))
    }

    /// For a condition on what came from outside. It does not hold if that lacks what it reads.
    pub async fn holds_of_outside(
        &mut self,
        condition: &Template,
        extra: &TemplateContext,
    ) -> Result<bool, Stop> {
        Ok(self
            .value_from_outside(condition, extra)
            .await?
            .is_some_and(|value| Template::is_true(&value)))
    }

    /// A `when` that is absent allows.
    pub async fn allows(
        &mut self,
        when: Option<&Template>,
        extra: &TemplateContext,
    ) -> Result<bool, Stop> {
        let Some(when) = when else { return Ok(true) };
        self.holds(when, extra).await
    }

    pub async fn prompt(
        &mut self,
        prompt: Prompt,
        extra: &TemplateContext,
    ) -> Result<String, Stop> {
        let Some(template) = self.scope.prompt(prompt) else { return Ok(String::new()) };
        let value = if self.scope.is_replaced(prompt) {
            self.value(template, extra).await?
        } else {
            let names = self.names(template, extra).await?;
            self.render(template, &names)?
        };
        Ok(text_of(&value).trim().to_owned())
    }

    /// A tree from a place where the loader allows no secret.
    pub async fn plain(&mut self, tree: &Tree, extra: &TemplateContext) -> Result<Value, Stop> {
        Ok(self.tree(tree, extra).await?.into_shown())
    }

    /// The same as a list, where a single value counts as a list of one, and null as an empty one.
    pub async fn list(&mut self, tree: &Tree, extra: &TemplateContext) -> Result<Vec<Value>, Stop> {
        Ok(match self.plain(tree, extra).await? {
            Value::Array(items) => items,
            Value::Null => Vec::new(),
            single => vec![single],
        })
    }

    pub fn tree<'f>(
        &'f mut self,
        tree: &'f Tree,
        extra: &'f TemplateContext,
    ) -> LocalBoxFuture<'f, Result<SealedJson, Stop>> {
        async move {
            Ok(match tree {
                Tree::Leaf(template) => SealedJson::Plain(self.value(template, extra).await?),
                Tree::Sealed(strands) => SealedJson::Text(self.sealed(strands, extra).await?),
                Tree::List(items) => {
                    let mut rendered = Vec::new();
                    for item in items {
                        rendered.push(self.tree(item, extra).await?);
                    }
                    SealedJson::List(rendered)
                }
                Tree::Map(fields) => {
                    let mut rendered = Vec::new();
                    for (name, field) in fields {
                        rendered.push((name.clone(), self.tree(field, extra).await?));
                    }
                    SealedJson::Map(rendered)
                }
            })
        }
        .boxed_local()
    }

    pub async fn sealed(
        &mut self,
        strands: &[Strand],
        extra: &TemplateContext,
    ) -> Result<Sealed, Stop> {
        let mut pieces = Vec::new();
        for strand in strands {
            pieces.push(match strand {
                Strand::Template(template) => Piece::Text(self.text(template, extra).await?),
                Strand::Secret(name) => Piece::Secret(name.clone()),
            });
        }
        Ok(Sealed(pieces))
    }

    async fn names(
        &mut self,
        template: &Template,
        extra: &TemplateContext,
    ) -> Result<TemplateContext, Stop> {
        let mut names = self.store.names().and(&self.scope.names).and(extra);
        if template.needs_window() {
            names = names.with_window(self.smallest_window().await?);
        }
        if !template.needs_moment() {
            return Ok(names);
        }
        let moment = self.effects.moment().await?;
        Ok(names.at_moment(&moment.time, moment.seed))
    }

    /// Of those that are known.
    async fn smallest_window(&mut self) -> Result<Option<u64>, Stop> {
        let mut windows = Vec::new();
        for model in self.scope.workflow.models() {
            windows.extend(match model.context_length {
                None => self.effects.probe(model).await?.window,
                stated => stated,
            });
        }
        Ok(windows.into_iter().min())
    }

    /// Once a reply has failed its answer is null, and reading a field of that is the model's
    /// fault, not the workflow's.
    fn render(&mut self, template: &Template, names: &TemplateContext) -> Result<Value, Stop> {
        let mut notes = Vec::new();
        let rendered = template.render_noting(names, &mut notes);
        for note in notes {
            self.findings.warn(self.effects, note);
        }
        match rendered {
            Err(_) if self.findings.has_fallen_short() => {
                let value = template.render_leniently(names).map_err(Stop::Invalid)?;
                let message = format!(
                    "`{}` reads a value that is missing, which was taken as nothing",
                    shown(template)
                );
                self.findings.warn(self.effects, message);
                Ok(value)
            }
            rendered => rendered.map_err(Stop::Invalid),
        }
    }
}

fn shown(template: &Template) -> String {
    cut_middle(&template.source(), 200)
}
