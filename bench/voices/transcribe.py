"""Reads lines of `{samples, language}`, with base64 float32 samples at 16 kHz, and prints each transcript as JSON."""

import base64
import json
import sys

import numpy
from transformers import WhisperForConditionalGeneration, WhisperProcessor

MODEL = "openai/whisper-large-v3-turbo"

processor = WhisperProcessor.from_pretrained(MODEL)
model = WhisperForConditionalGeneration.from_pretrained(MODEL).float()
for line in sys.stdin:
    request = json.loads(line)
    samples = numpy.frombuffer(base64.b64decode(request["samples"]), dtype=numpy.float32)
    features = processor(samples, sampling_rate=16_000, return_tensors="pt").input_features
    tokens = model.generate(features, language=request["language"], task="transcribe")
    print(json.dumps(processor.batch_decode(tokens, skip_special_tokens=True)[0].strip()), flush=True)
