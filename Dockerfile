# syntax=docker/dockerfile:1
# The worker image for model-based caption metrics, and for code entries that decode media or run
# pretrained encoders, whose weights come in the entry.
# It holds libraries and public models only: the bundle brings the scoring program and the labels.
# docs/model-metrics.md says how to build and use it.

FROM mambaorg/micromamba:2 AS parser
RUN micromamba create --yes --no-deps --prefix /tmp/prefix --override-channels -c conda-forge \
        spacy-model-zh_core_web_sm=3.8.0 \
    && mkdir /tmp/parser \
    && find /tmp/prefix -type d -name 'zh_core_web_sm*' -prune -exec cp -R {} /tmp/parser ';'

FROM python:3.11-slim-bookworm
ENV PIP_NO_CACHE_DIR=1 HF_HOME=/opt/models PYTHONPATH=/opt/parser
COPY --from=parser /tmp/parser /opt/parser

# For a GPU worker, build with TORCH_INDEX=https://pypi.org/simple.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN pip install --index-url "$TORCH_INDEX" torch==2.13.0

COPY pyproject.toml /opt/pyproject.toml
RUN python3 <<'END'
import subprocess
import tomllib

with open("/opt/pyproject.toml", "rb") as file:
    project = tomllib.load(file)["project"]
extras = project["optional-dependencies"]
needs = [*project["dependencies"], *extras["neural"], *extras["baselines"], *extras["pretrained"]]
needs = [need for need in needs if not need.startswith("affectbench")]
subprocess.run(["pip", "install", *needs], check=True)
END

# The defaults of the track's settings. An empty name leaves that model out.
ARG BERTSCORE_MODEL=google-bert/bert-base-chinese
ARG FENSE_MODEL=sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
ARG FENSE_DETECTOR=
ARG CLAP_MODEL=laion/larger_clap_music_and_speech
# Loading a model fetches the files that it needs, and not its copies in other formats.
RUN python3 <<'END'
import os

import spacy
from sentence_transformers import SentenceTransformer
from transformers import AutoModel, AutoProcessor

for argument in ("BERTSCORE_MODEL", "FENSE_MODEL", "FENSE_DETECTOR", "CLAP_MODEL"):
    name, _, revision = os.environ.get(argument, "").partition("@")
    if name and argument == "FENSE_MODEL":
        SentenceTransformer(name, revision=revision or None)
    elif name:
        AutoModel.from_pretrained(name, revision=revision or None)
        AutoProcessor.from_pretrained(name, revision=revision or None)
spacy.load("zh_core_web_sm")
END

# torch asks for a user name, which a container run under a bare user id lacks.
ENV HF_HUB_OFFLINE=1 USER=worker
