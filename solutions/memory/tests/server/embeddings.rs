use crate::support::*;
use mcp_lab::prelude::*;

const MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";

#[test]
#[ignore = "needs a 90 MB model from the Hugging Face hub"]
fn a_paraphrase_with_no_word_in_common_is_found() {
    let scratch = Scratch::new();
    let car = "My car broke down";
    let paraphrase = "automobile trouble";
    let mut plain = scratch.host();
    for text in [car, "Ana drinks oolong", "Taxes are due soon"] {
        plain.save(text);
    }
    assert!(plain.search(paraphrase).is_empty());

    let mut host = Host::start(
        scratch.command(&["--embeddings", MODEL]),
        HANDSHAKE,
        json!({}),
    );
    assert_eq!(host.search(paraphrase), [car]);
    plain.save("Our puppy is ill");
    assert_eq!(host.search("sick dog")[0], "Our puppy is ill");

    let name = "SELECT model FROM vectors";
    let name: String = scratch.sql().query_row(name, [], |row| row.get(0)).unwrap();
    let (folder, _) = name.split_once("/onnx/").unwrap();
    let mut host = Host::start(
        scratch.command(&["--embeddings", folder]),
        HANDSHAKE,
        json!({}),
    );
    assert_eq!(host.search(paraphrase), [car]);
}

#[test]
fn a_folder_without_a_sound_model_is_reported() {
    let scratch = Scratch::new();
    let flags = ["--embeddings", scratch.folder.path().to_str().unwrap()];
    assert_has(
        &complaint(scratch.command(&flags)),
        "needs tokenizer.json and model.onnx",
    );
    for file in ["tokenizer.json", "model.onnx"] {
        std::fs::write(scratch.folder.path().join(file), "junk").unwrap();
    }
    assert_has(&complaint(scratch.command(&flags)), "cannot load a model");
}
