//! A front end's mistakes are errors with a place, and never panics.

use matbake::front_end::*;
use matbake::{Backend, Graph, GraphError, Preset, Size};

use crate::support::{baker, sized};

const SIZE: Size = Size::new(8, 8);

type Build = for<'b> fn(&mut PlanBuilder<'b>, Term<'b>);

/// It has the one channel `mask`, until `declare` changes that.
#[derive(Debug)]
struct Faulty {
    declare: fn(&mut Declaration),
    build: Build,
    edit: fn(&mut Plan),
}

const SOUND: Faulty = Faulty { declare: |_| {}, build: |plan, u| filtered(plan, u, BLUR), edit: |_| {} };
const BLUR: Filter = Filter::Gaussian { radius: 0.2 };

fn filtered<'b>(plan: &mut PlanBuilder<'b>, term: Term<'b>, filter: Filter) {
    let plane = plan.rasterise(term, SIZE);
    let result = plan.filter(plane, filter);
    let lanes = plan.sample_lanes(result);
    plan.output("mask", &lanes);
}

impl FrontEnd for Faulty {
    fn declare(&self) -> Declaration {
        let mut declaration = Declaration::new(vec![Channel::new("mask", Meaning::Data, ColorSpace::Linear)]);
        (self.declare)(&mut declaration);
        declaration
    }

    fn lower(&self, request: &Request<'_>) -> Result<Plan, GraphError> {
        let builder = Builder::new(request.max_ops);
        let mut plan = PlanBuilder::new(&builder, request);
        (self.build)(&mut plan, builder.uv().lane(0));
        let mut plan = plan.finish()?;
        (self.edit)(&mut plan);
        Ok(plan)
    }
}

#[track_caller]
fn assert_refused(front_end: Faulty, cause: &str) {
    let baked =
        baker(Backend::Interp, 1).prepare(&Graph::new(front_end), &sized(8, 8)).and_then(|bake| bake.textures());
    let message = baked.map(drop).expect_err(cause).to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_declaration_is_checked() {
    let declaring = |declare| Faulty { declare, ..SOUND };
    assert_refused(
        declaring(|it| it.channels.push(it.channels[0].clone())),
        "channels[mask]: another channel has this name",
    );
    assert_refused(declaring(|it| it.channels[0].name = "a mask".into()), "a channel's name has only letters");
    assert_refused(declaring(|it| it.channels[0].lanes = 5), "from 1 to 4 lanes");
    assert_refused(declaring(|it| it.channels[0].value_lane = 1), "its value lane");
    assert_refused(declaring(|it| it.channels[0].range = Some((1.0, 1.0))), "rising");
    assert_refused(declaring(|it| it.channels[0].default[0] = f32::NAN), "finite");
    assert_refused(declaring(|it| it.channels[0].name = "other".into()), "maps[mask]: there is no channel `mask`");
    assert_refused(declaring(|it| it.maps[0].name = "../mask".into()), "only letters");
    assert_refused(declaring(|it| it.maps.push(it.maps[0].clone())), "another map has this name");
    let two_heights = |it: &mut Declaration| {
        it.channels.extend(["a", "b"].map(|name| Channel::new(name, Meaning::Height, ColorSpace::Linear)));
    };
    assert_refused(declaring(two_heights), "channels[b]: another channel has this meaning");
}

#[test]
fn a_plan_under_construction_is_checked() {
    let building = |build: Build| Faulty { build, ..SOUND };
    assert_refused(building(|_, _| {}), "channels[mask]: it was asked for");
    assert_refused(building(|plan, u| plan.output("mask", &[u, u])), "2 lanes");
    assert_refused(building(|plan, u| plan.output("other", &[u])), "not declared");
    assert_refused(building(|plan, _| _ = plan.sample(3)), "there is no plane 3");
    assert_refused(building(|plan, _| _ = plan.filter(0, BLUR)), "there is no plane 0");
    assert_refused(building(|plan, u| _ = plan.rasterise_lanes(&[u; 5], SIZE)), "not 5");
    assert_refused(building(|plan, u| filtered(plan, u, Filter::Erode { radius: f32::NAN })), "out of range");
    assert_refused(building(|plan, u| filtered(plan, u, Filter::Gaussian { radius: 1e9 })), "out of range");
    let stray: Build = |plan, u| {
        plan.output("mask", &[u.builder().uv().apply(Prim::Sample(PlanePlan::lane_id(7, 0), SIZE))]);
    };
    assert_refused(building(stray), "read before it is made");
}

#[test]
fn a_finished_plan_is_checked() {
    let editing = |edit| Faulty { edit, ..SOUND };
    assert_refused(editing(|plan| plan.size = Size::new(4, 4)), "the size that was asked for");
    assert_refused(editing(|plan| plan.ports.clear()), "a port for each root");
    assert_refused(editing(|plan| plan.planes.reverse()), "plan.planes[0]: a filter must read earlier planes");
    assert_refused(editing(|plan| plan.planes[0].lanes = 2), "another number of lanes");
    assert_refused(editing(|plan| _ = plan.planes.pop()), "samples a lane");
}

#[test]
fn a_sound_one_bakes_but_has_no_nodes_and_may_clash_with_a_preset() {
    let bake = |options| baker(Backend::Interp, 1).prepare(&Graph::new(SOUND), &options)?.textures();
    assert_eq!(bake(sized(8, 8)).expect("it bakes").0.len(), 1);
    let (mut of_node, mut for_unity) = (sized(8, 8), sized(8, 8));
    (of_node.node, for_unity.set.preset) = (Some("n".into()), Some(Preset::UnityUrp));
    assert_eq!(bake(of_node).unwrap_err().to_string(), "nodes: unknown node `n`");
    let clash = "the graph has a map `mask` of its own, and Unity has another (`preset`)";
    // Only a surface has the engine's maps.
    let declare = |it: &mut Declaration| {
        it.channels.push(Channel::new("roughness", Meaning::Roughness, ColorSpace::Linear).unbound([0.5; 4]));
    };
    let surface = Graph::new(Faulty { declare, ..SOUND });
    assert_eq!(baker(Backend::Interp, 1).prepare(&surface, &for_unity).map(drop).unwrap_err().to_string(), clash);
    assert_eq!(bake(for_unity).expect("it bakes").0[0].map, "mask");
}
