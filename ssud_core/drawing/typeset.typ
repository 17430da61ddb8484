// Measures a figure's texts, or draws them over its shapes. Both go through `styled`, so they cannot disagree.
// The input is data, never markup. One point is one unit of the figure.
#let job = json(bytes(sys.inputs.job))

#let styled(it, top: "baseline", bottom: "baseline") = {
  set text(
    font: it.families,
    size: it.size * 1pt,
    weight: if it.bold { "bold" } else { "regular" },
    dir: if it.right_to_left { rtl } else { ltr },
    top-edge: top,
    bottom-edge: bottom,
    overhang: false,
    cjk-latin-spacing: none,
  )
  for (stretch, lowered) in it.stretches {
    if lowered { text(size: job.index_size * 1em, baseline: job.index_drop * it.size * 1pt, stretch) } else { stretch }
  }
}

#if "shapes" in job {
  set page(width: job.width_cm * 1cm, height: job.height_cm * 1cm, margin: 0pt, fill: white)
  let picture = box(width: job.width * 1pt, height: job.height * 1pt, {
    place(image(bytes(job.shapes), format: "svg", width: job.width * 1pt, height: job.height * 1pt))
    for it in job.texts {
      let line = text(fill: rgb(it.fill), styled(it))
      let unbroken = context box(width: measure(line).width + 0.01pt, line)
      place(top + left, dx: it.left * 1pt, dy: it.y * 1pt, if it.turned { rotate(-90deg, unbroken) } else { unbroken })
    }
  })
  place(scale(job.width_cm * 1cm / (job.width * 1pt) * 100%, origin: top + left, reflow: true, picture))
} else {
  context [#metadata(job.texts.map(it => (
    measure(styled(it)).width.pt(),
    measure(styled(it, top: "bounds")).height.pt(),
    measure(styled(it, bottom: "bounds")).height.pt(),
  ))) <extents>]
}
