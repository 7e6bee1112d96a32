//! Rendering a workflow's templates during a run.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::Value;

use super::run::{Run, unexpected};
use crate::host::{Effect, Output, Stop};
use crate::model::{Piece, Sealed, SealedJson};
use crate::text::json::text_of;
use crate::workflow::{Prompt, Strand, Template, TemplateContext, Tree};

impl Run<'_> {
    /// Once a reply has failed its answer is null, and reading a field of that is the model's
    /// fault, not the workflow's.
    pub async fn value(
        &mut self,
        template: &Template,
        extra: &TemplateContext,
    ) -> Result<Value, Stop> {
        let names = self.names_for(template, extra).await?;
        let mut notes = Vec::new();
        let rendered = match template.render_noting(&names, &mut notes) {
            Err(_) if self.has_fallen_short() => template.render_leniently(&names).inspect(|_| {
                let source = crate::text::cut_middle(&template.source(), 200);
                self.warn(format!(
                    "`{source}` reads a value that is missing, which was taken as nothing"
                ));
            }),
            rendered => rendered,
        };
        for note in notes {
            self.warn(note);
        }
        rendered.map_err(Stop::Invalid)
    }

    pub async fn names_for(
        &mut self,
        template: &Template,
        extra: &TemplateContext,
    ) -> Result<TemplateContext, Stop> {
        let names = self.names.and(extra);
        if !template.needs_moment() {
            return Ok(names);
        }
        match self.perform("moment", &Effect::Moment).await?.output {
            Output::Moment(moment) => Ok(names.at_moment(&moment.time, moment.seed)),
            other => Err(unexpected(&other)),
        }
    }

    /// For a template that a run can do without, if a failed reply leaves nothing to work it from.
    pub async fn value_after_answers(
        &mut self,
        template: &Template,
        extra: &TemplateContext,
    ) -> Result<Option<Value>, Stop> {
        match self.value(template, extra).await {
            Err(Stop::Invalid(_)) if self.has_fallen_short() => {
                let source = crate::text::cut_middle(&template.source(), 200);
                self.warn(format!("`{source}` could not be worked out from an incomplete answer"));
                Ok(None)
            }
            rendered => rendered.map(Some),
        }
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

    pub async fn holds(
        &mut self,
        condition: &Template,
        extra: &TemplateContext,
    ) -> Result<bool, Stop> {
        Ok(Template::is_true(&self.value(condition, extra).await?))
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
        let replaced = self.flow_prompts.and_then(|prompts| prompts.get(prompt));
        let text =
            self.optional_text(replaced.or(self.workflow.prompts.get(prompt)), extra).await?;
        Ok(text.unwrap_or_default().trim().to_owned())
    }

    /// A tree from a place where the loader allows no secret.
    pub async fn plain(&mut self, tree: &Tree, extra: &TemplateContext) -> Result<Value, Stop> {
        Ok(self.tree(tree, extra).await?.into_shown())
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
}
