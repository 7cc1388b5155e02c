"""What raters are told. The criteria and scales are the paper's; the words and examples are not."""

from rbm_tf.evaluation.ratings.cells import EMPTY

# Headings, each with its paragraphs.
GUIDELINE: dict[str, tuple[str, ...]] = {
    "Your task": (
        "Every row of the Ratings sheet shows a sentence and an attempt to say it another way."
        " Give the attempt two whole numbers from 1 (worst) to 5 (best): one under Relevance and"
        " one under Fluency.",
        "Work alone, and take each row by itself. The order is random, and a sentence may come up"
        " again with another attempt. Pay no attention to capitals or to spaces around"
        " punctuation.",
        "Leave a cell blank if you cannot decide. You may sort whole rows and add a column for"
        " notes, but keep the headings and the Item column as they are.",
    ),
    "Relevance: does it mean the same?": (
        "Imagine that you wrote the first sentence. Could the attempt be sent in its place? Check"
        " that the subject is unchanged, that it asks or states the same kind of thing (a why has"
        " not become a when), and that no detail has gone.",
        'The examples all reword "How do I get a coffee stain out of a white wool rug?"',
        '5: Nothing is lost or changed. "What is the way to remove a coffee stain from a white'
        ' wool rug?"',
        '4: Only a small detail is missing. "How can I remove a coffee stain from a wool rug?"',
        '3: Part survives, but something that matters is gone. "How do I get a stain out?"',
        '2: The subject is close, but most of the meaning is gone. "Where are wool rugs made?"',
        '1: The subject is another, or you cannot work out a meaning. "When does the ferry leave?"',
    ),
    "Fluency: is it well written?": (
        "Read the attempt without looking at the first sentence.",
        '5: You find nothing to correct. "Why do bicycle chains rust in winter?"',
        '4: One small slip, and it still reads easily. "Why does bicycle chains rust in winter?"',
        '3: Several slips or one bad one, yet you can follow it. "Why bicycle chain rusting at'
        ' winter?"',
        '2: It is shaped like a sentence, but you cannot follow it. "Why do the winter rust a'
        ' chain of chains?"',
        '1: A heap of words. "Chain why in rust rust do the."',
    ),
    "Keep the two apart": (
        'Clumsy wording can keep all the meaning: "How I getting coffee stain out from white wool'
        ' rug?" earns 5 for relevance and 3 for fluency. The question about the ferry earns 1 and'
        " 5. Only when you can make no sense of an attempt should both numbers be low.",
    ),
    "Special cases": (
        "[UNK], or a mark like it, stands where a word is missing. Such an attempt gets 4 at most"
        " on either scale. Judge its fluency by the remaining words, and its relevance by how much"
        ' the gap hides: "How do I get a coffee stain out of a [UNK] wool rug?" earns 4, and "How'
        ' do I get a [UNK] out of a [UNK]?" earns 1.',
        f"{EMPTY} means that no attempt was made. Give it 1 and 1.",
        "An attempt that just repeats the first sentence has kept its meaning. Rate it as it"
        " stands.",
        "If a name or a term is new to you, look it up before you decide.",
    ),
}
