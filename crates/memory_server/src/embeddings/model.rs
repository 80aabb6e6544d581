//! Runs a BERT-style sentence model, in ONNX form, on the CPU.

use crate::store::Embedder;
use anyhow::{Context, Result, anyhow};
use rten::{Model, Value};
use rten_text::tokenizer::{EncodeOptions, Tokenizer};
use std::path::Path;
use std::sync::mpsc::{Sender, channel};
use std::time::UNIX_EPOCH;

/// all-MiniLM-L6-v2 reads only this many tokens of a text. Search by words still covers the rest.
const MAX_TOKENS: usize = 256;

type Job = (String, Sender<Result<Vec<f32>>>);

/// The tokenizer can't move between threads, so it and the model get one of their own.
pub fn start(folder: &Path) -> Result<Embedder> {
    let advice = || {
        let folder = folder.display();
        format!("cannot load a model from {folder}, which needs tokenizer.json and model.onnx")
    };
    let folder = folder.canonicalize().with_context(advice)?;
    let mut weights = ["onnx/model.onnx", "model.onnx"].into_iter();
    let weights = weights.find(|file| folder.join(file).is_file());
    let weights = folder.join(weights.with_context(advice)?);
    let changed = weights.metadata()?.modified()?.duration_since(UNIX_EPOCH)?;
    let model = format!("{} {}", weights.display(), changed.as_secs());

    let (jobs, queue) = channel::<Job>();
    let (loaded, ready) = channel();
    std::thread::spawn(move || {
        let load = || {
            let tokenizer = Tokenizer::from_file(folder.join("tokenizer.json"))?;
            anyhow::Ok((tokenizer, Model::load_file(weights)?))
        };
        match load() {
            Err(error) => drop(loaded.send(Err(error))),
            Ok((tokenizer, model)) => {
                loaded.send(Ok(())).ok();
                for (text, reply) in queue {
                    reply.send(embed(&tokenizer, &model, &text)).ok();
                }
            }
        }
    });
    ready.recv()?.with_context(advice)?;

    let embed = move |text: &str| {
        let stopped = || anyhow!("the embedding model has stopped. Start the server again");
        let (reply, vector) = channel();
        jobs.send((text.into(), reply)).map_err(|_| stopped())?;
        let vector = vector.recv().map_err(|_| stopped())?;
        vector.context("the model gave no embedding. Try sentence-transformers/all-MiniLM-L6-v2")
    };
    Ok(Embedder {
        model,
        embed: Box::new(embed),
    })
}

/// The mean of the tokens' vectors, scaled to length 1, as sentence-transformers pools them.
fn embed(tokenizer: &Tokenizer, model: &Model, text: &str) -> Result<Vec<f32>> {
    let options = EncodeOptions {
        max_chunk_len: Some(MAX_TOKENS),
        overlap: 0,
    };
    let text = as_bert_reads_it(text);
    let encoded = tokenizer.encode(text.as_str(), Some(options))?;
    let ids: Vec<i32> = encoded.token_ids().iter().map(|id| *id as i32).collect();
    let count = ids.len();
    let mut inputs = Vec::new();
    for (name, values) in [
        ("input_ids", ids),
        ("attention_mask", vec![1; count]),
        ("token_type_ids", vec![0; count]),
    ] {
        if let Some(node) = model.find_node(name) {
            inputs.push((node, Value::from_shape([1, count], values)?.into()));
        }
    }
    let [states] = model.run_n(inputs, [model.node_id("last_hidden_state")?], None)?;
    let ([_, _, width], states) = states.into_shape_vec::<f32, 3>()?;
    let sums: Vec<f32> = (0..width)
        .map(|column| states[column..].iter().step_by(width).sum())
        .collect();
    let length = sums.iter().map(|x| x * x).sum::<f32>().sqrt();
    Ok(sums.iter().map(|x| x / length).collect())
}

/// Does the two steps of BERT's normalizer that `rten-text` leaves out. It removes control
/// characters, and puts spaces around each ideograph.
fn as_bert_reads_it(text: &str) -> String {
    let mut prepared = String::new();
    for character in text.chars() {
        match character {
            '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{2fa1f}' => {
                prepared.extend([' ', character, ' '])
            }
            _ if character.is_whitespace() => prepared.push(' '),
            _ if character.is_control() => {}
            _ => prepared.push(character),
        }
    }
    prepared
}

#[test]
fn text_is_prepared_as_bert_expects() {
    assert_eq!(as_bert_reads_it("a\0b\n绿茶"), "ab  绿  茶 ");
}
