#!/usr/bin/env bash
# Fits the files in ssud_core/data. Usage: benchmarks/fit_shipped.sh TREEBANKS [NAME...]
set -euo pipefail
treebanks=$1
fit=$1/fit
shift
parts=$(mktemp -d)
trap 'rm -r "$parts"' EXIT
python -m benchmarks.splits "$treebanks" "$parts"
train=$fit/en_ewt-ud-train.conllu.gz
gzip -dc "$train" | awk 'BEGIN { RS = ""; ORS = "\n\n" } NR % 3 == 0' > "$parts/third.conllu"
ewt="UD English-EWT train"
five="the dev sets of UD English-EWT, German-GSD, French-GSD, Japanese-GSD and Turkish-BOUN"

for name in "${@:-all}"; do
  one() {  # kind, model, credit, files
    [[ $name == all || $name == "$1-$2" ]] || return 0
    ssud fit "$1" "${@:4}" --model "$2" --credit "$3" -o "ssud_core/data/$1-$2.npz"
  }
  one tagger bert-base-uncased "$ewt" "$train"
  one tuned bert-base-uncased "the words of $ewt" "$train"
  one guided bert-base-uncased "the words of $ewt" "$parts/en.conllu"
  one ensembles bert-base-uncased "$ewt" "$train"
  one weighted bert-base-uncased "$ewt" "$train"
  one tagger bert-base-multilingual-cased "$five" "$fit"/*-dev.conllu.gz
  one tuned bert-base-multilingual-cased "the words of $five" "$fit"/*-dev.conllu.gz --lang xx
  one guided bert-base-multilingual-cased "the words of $five" "$fit"/*-dev.conllu.gz --lang xx
  one weighted bert-base-multilingual-cased \
    "part of $ewt and of the dev sets of German-GSD, French-GSD, Japanese-GSD and Turkish-BOUN" \
    "$parts"/{de,fr,ja,tr,en}.conllu
  one guided gpt2 "the words of a third of $ewt" "$parts/third.conllu"
  one weighted gpt2 "a third of $ewt" "$parts/third.conllu"
done
python -m benchmarks.temperatures "$treebanks"
