// Measures a figure's texts, or draws it on a page of its own size.
#import "picture.typ": job, picture, styled

#if "shapes" in job {
  set page(width: job.width_cm * 1cm, height: job.height_cm * 1cm, margin: 0pt, fill: white)
  place(picture(job))
} else {
  context [#metadata(job.texts.map(it => (
    measure(styled(it)).width.pt(),
    measure(styled(it, top: "bounds")).height.pt(),
    measure(styled(it, bottom: "bounds")).height.pt(),
  ))) <extents>]
}
