"""Tiny transformers models with seeded random weights, which need no download."""

WORDS = "it sounds quiet loud deep high dull bright and negative anger one two".split()  # noqa: SIM905
SPECIAL = ["<pad>", "<unk>", "<end>", "<image>", "<fake_token_around_image>", "<global-img>"]
TEMPLATE = (
    "{% for part in messages[0].content %}{% if part is string %}{{ part }}"
    "{% elif part.type == 'image' %}<image>{% else %}{{ part.text }}{% endif %}{% endfor %}"
)
SIZES = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_attention_heads": 2,
    "num_hidden_layers": 3,
}
TEXT = SIZES | {"vocab_size": len(WORDS) + len(SPECIAL), "pad_token_id": 0}
VISION = SIZES | {"image_size": 32, "patch_size": 8}
CHAT = TEXT | {"bos_token_id": None, "eos_token_id": 2, "initializer_range": 1.0}


def _tokenizer(t):
    from tokenizers import Tokenizer, models, pre_tokenizers

    words = Tokenizer(models.WordLevel({w: n for n, w in enumerate(SPECIAL + WORDS)}, "<unk>"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    names = dict(zip(("pad_token", "unk_token", "eos_token"), SPECIAL, strict=False))
    return t.PreTrainedTokenizerFast(
        tokenizer_object=words, chat_template=TEMPLATE, extra_special_tokens=SPECIAL[3:], **names
    )


def _parts(name, t):
    """The model and its preprocessor."""
    if name == "whisper":
        sizes = {"d_model": 16, "encoder_layers": 3, "decoder_layers": 1, "encoder_ffn_dim": 16}
        heads = {"encoder_attention_heads": 2, "decoder_attention_heads": 2}
        model = t.WhisperForConditionalGeneration(t.WhisperConfig(**sizes, **heads, init_std=0.1))
        return model, t.WhisperFeatureExtractor()
    if name in ("wav2vec2", "hubert", "wavlm"):
        config = t.AutoConfig.for_model(name, **SIZES, conv_dim=[8] * 7, num_conv_pos_embeddings=4)
        return t.AutoModel.from_config(config), t.Wav2Vec2FeatureExtractor()
    if name == "bert":
        return t.BertForMaskedLM(t.BertConfig(**TEXT)), _tokenizer(t)
    if name == "t5":
        config = t.T5Config(vocab_size=TEXT["vocab_size"], d_model=16, d_ff=16, num_layers=3)
        return t.T5Model(config), _tokenizer(t)
    if name == "llama":
        return t.LlamaForCausalLM(t.LlamaConfig(**CHAT)), _tokenizer(t)
    if name == "idefics3":
        parts = {"vision_config": VISION, "text_config": CHAT | {"model_type": "llama"}}
        config = t.Idefics3Config(**parts, image_token_id=3, pad_token_id=0, initializer_range=1.0)
        images = t.Idefics3ImageProcessorPil(
            max_image_size={"longest_edge": 32}, size={"longest_edge": 64}
        )
        processor = t.Idefics3Processor(
            images, _tokenizer(t), image_seq_len=4, chat_template=TEMPLATE
        )
        return t.Idefics3ForConditionalGeneration(config), processor
    configs = {
        "vit": lambda: t.ViTConfig(**VISION),
        "resnet": lambda: t.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1]),
        "clip": lambda: t.CLIPConfig(vision_config=VISION, text_config=TEXT),
    }
    size = {"height": 32, "width": 32}
    return t.AutoModel.from_config(configs[name]()), t.ViTImageProcessorPil(size=size)


def tiny_model(name, folder):
    """The folder, after saving the model there if it is new."""
    import torch
    import transformers

    if not folder.exists():
        torch.manual_seed(0)
        for part in _parts(name, transformers):
            part.save_pretrained(folder)
    return folder
