//! Runs shaders as a renderer would, with the bindings that the manual gives.

use std::io::Write;
use std::sync::OnceLock;

use matbake::partition::RuntimeInputs;
use matbake::wgsl::Kernel;
use matbake::{Format, Size, Texture};
use wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};
use wgpu::{BindingResource, BindingType, BufferBindingType, BufferUsages, TextureFormat, TextureUsages};

use crate::support::Surface;

const TEXEL_BYTES: u32 = 16;
/// One triangle that covers the target, and whose uv runs from 0 to 1 across it.
const VERTEX: &str = "
struct Corner { @builtin(position) position: vec4<f32>, @location(0) uv: vec2<f32> }
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Corner(vec4(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}
";

pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
}

/// Without an adapter a test passes with a notice, except in CI.
pub fn gpu() -> Option<&'static Gpu> {
    static GPU: OnceLock<Option<Gpu>> = OnceLock::new();
    let open = || {
        let Ok(adapter) = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())) else {
            assert!(std::env::var_os("CI").is_none(), "CI needs a GPU driver");
            // The test harness would swallow `eprintln!`.
            writeln!(std::io::stderr(), "skipping the tests of live materials that need a GPU").ok();
            return None;
        };
        let required_features = wgpu::Features::TEXTURE_FORMAT_16BIT_NORM;
        let device = adapter.request_device(&wgpu::DeviceDescriptor { required_features, ..Default::default() });
        pollster::block_on(device).map(|(device, queue)| Some(Gpu { device, queue })).expect("the adapter opens")
    };
    GPU.get_or_init(open).as_ref()
}

#[derive(Clone)]
enum Resource {
    Buffer(wgpu::Buffer, BufferBindingType),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

/// What a shader reads, by binding.
#[derive(Clone)]
pub struct Bindings(Vec<(u32, Resource)>);

impl Gpu {
    /// The uniform block, and each image with a sampler that repeats and filters.
    pub fn bind<'t>(&self, uniforms: &[u8], images: impl IntoIterator<Item = (usize, &'t Texture)>) -> Bindings {
        let (repeat, linear) = (wgpu::AddressMode::Repeat, wgpu::FilterMode::Linear);
        let sampler = self.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: repeat,
            address_mode_v: repeat,
            mag_filter: linear,
            min_filter: linear,
            // A texel to a pixel is then level 0 alone, however the derivatives round.
            mipmap_filter: wgpu::MipmapFilterMode::Nearest,
            ..Default::default()
        });
        let mut bindings = vec![(100, self.input(uniforms, BufferBindingType::Uniform))];
        for (number, texture) in images {
            let format = match texture.format {
                Format::Rgba8Srgb => TextureFormat::Rgba8UnormSrgb,
                Format::Rgba8Unorm => TextureFormat::Rgba8Unorm,
                Format::R16Unorm => TextureFormat::R16Unorm,
                Format::Rgba16Float => TextureFormat::Rgba16Float,
                other => panic!("{other:?} is no format of a bound texture"),
            };
            let levels: Vec<&[u8]> = texture.levels().map(|(_, bytes)| bytes).collect();
            let descriptor = described(texture.size, format, levels.len(), TextureUsages::TEXTURE_BINDING);
            let made = self.device.create_texture_with_data(
                &self.queue,
                &descriptor,
                TextureDataOrder::default(),
                &levels.concat(),
            );
            bindings.push((101 + 2 * number as u32, Resource::Texture(made.create_view(&Default::default()))));
            bindings.push((102 + 2 * number as u32, Resource::Sampler(sampler.clone())));
        }
        Bindings(bindings)
    }

    /// Runs a kernel. `per_texel` has the buffers at bindings 96 to 98.
    pub fn dispatch(
        &self,
        kernel: &Kernel,
        Bindings(mut bindings): Bindings,
        inputs: &RuntimeInputs,
        per_texel: &[(u32, Vec<[f32; 4]>)],
    ) -> Surface {
        let (ports, storage) = (kernel.ports.len(), |read_only| BufferBindingType::Storage { read_only });
        let output = self.buffer(kernel.size.texels() * ports, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        let block = [&inputs.world_pos[..], &[inputs.time], &inputs.world_normal, &[inputs.cut_flag]].concat();
        bindings.push((0, Resource::Buffer(output.clone(), storage(false))));
        bindings.push((99, self.input(bytemuck::cast_slice(&block), BufferBindingType::Uniform)));
        bindings.extend(
            per_texel.iter().map(|(at, texels)| (*at, self.input(bytemuck::cast_slice(texels), storage(true)))),
        );
        let (layout, group) = self.group(0, &bindings, wgpu::ShaderStages::COMPUTE);
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&layout),
            module: &self.module(&kernel.source),
            entry_point: Some("main"),
            compilation_options: Default::default(),
            cache: None,
        });
        let texels = self.read_back(kernel.size.texels() * ports, |encoder, readable| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(kernel.size.width.div_ceil(8), kernel.size.height.div_ceil(8), 1);
            drop(pass);
            encoder.copy_buffer_to_buffer(&output, 0, readable, 0, output.size());
        });
        let of_port = |number: usize| texels.iter().skip(number).step_by(ports).copied().collect();
        kernel.ports.iter().enumerate().map(|(number, port)| (port.clone(), of_port(number))).collect()
    }

    /// Draws a fragment entry point over a target whose width is a multiple of 16, and which is all
    /// zeros before.
    pub fn draw(&self, source: &str, entry_point: &str, bindings: &Bindings, size: Size) -> Vec<[f32; 4]> {
        let (module, format) = (&self.module(&[source, VERTEX].concat()), TextureFormat::Rgba32Float);
        let (layout, group) = self.group(2, &bindings.0, wgpu::ShaderStages::FRAGMENT);
        let (entry_point, targets) = (Some(entry_point), &[Some(format.into())]);
        let pipeline = self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point,
                compilation_options: Default::default(),
                targets,
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let target = self.device.create_texture(&described(size, format, 1, usage));
        let view = &target.create_view(&Default::default());
        self.read_back(size.texels(), |encoder, buffer| {
            let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT), ..Default::default() };
            let color_attachments =
                &[Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })];
            let mut pass =
                encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(2, &group, &[]);
            pass.draw(0..3, 0..1);
            drop(pass);
            let layout =
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(size.width * TEXEL_BYTES), ..Default::default() };
            encoder.copy_texture_to_buffer(
                target.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                target.size(),
            );
        })
    }

    /// Draws these ports of a core module's surface, one below the other. `arguments` are those of
    /// `ashlar_surface`, in WGSL in which `uv` is the pixel's centre in its port's picture.
    pub fn draw_ports(&self, core: &str, ports: &[&str], arguments: &str, bindings: &Bindings, size: Size) -> Surface {
        let Size { width, height } = size;
        let value = |port: &&str| match *port {
            "base_color" | "emissive" | "normal" => format!("vec4(surface.{port}, 0.0)"),
            _ => format!("vec4(surface.{port}, 0.0, 0.0, 0.0)"),
        };
        let values = ports.iter().map(value).collect::<Vec<_>>().join(", ");
        let source = format!(
            "{core}
            @fragment
            fn ports(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {{
                let uv = vec2(pixel.x / {width}.0, fract(pixel.y / {height}.0));
                let surface = ashlar_surface({arguments});
                var values = array({values});
                return values[u32(pixel.y) / {height}u];
            }}"
        );
        let texels = self.draw(&source, "ports", bindings, Size::new(width, height * ports.len() as u32));
        ports.iter().map(ToString::to_string).zip(texels.chunks(size.texels()).map(Vec::from)).collect()
    }

    fn module(&self, source: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    }

    fn input(&self, contents: &[u8], ty: BufferBindingType) -> Resource {
        let usage = if ty == BufferBindingType::Uniform { BufferUsages::UNIFORM } else { BufferUsages::STORAGE };
        Resource::Buffer(self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage }), ty)
    }

    fn buffer(&self, texels: usize, usage: BufferUsages) -> wgpu::Buffer {
        let size = texels as u64 * u64::from(TEXEL_BYTES);
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    fn group(
        &self,
        number: usize,
        bindings: &[(u32, Resource)],
        visibility: wgpu::ShaderStages,
    ) -> (wgpu::PipelineLayout, wgpu::BindGroup) {
        let entries = bindings.iter().map(|&(binding, ref resource)| {
            let (ty, resource) = match resource {
                &Resource::Buffer(ref buffer, ty) => (
                    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
                    buffer.as_entire_binding(),
                ),
                Resource::Texture(view) => {
                    let (sample_type, view_dimension) = Default::default();
                    (
                        BindingType::Texture { sample_type, view_dimension, multisampled: false },
                        BindingResource::TextureView(view),
                    )
                }
                Resource::Sampler(sampler) => {
                    (BindingType::Sampler(wgpu::SamplerBindingType::Filtering), BindingResource::Sampler(sampler))
                }
            };
            (
                wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None },
                wgpu::BindGroupEntry { binding, resource },
            )
        });
        let (types, entries): (Vec<_>, Vec<_>) = entries.unzip();
        let layout =
            &self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &types });
        let bind_group_layouts = &[vec![None; number], vec![Some(layout)]].concat();
        (
            self.device
                .create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() }),
            self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries }),
        )
    }

    /// The texels that the commands from `record` leave in the buffer that it is given.
    fn read_back(&self, texels: usize, record: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer)) -> Vec<[f32; 4]> {
        let readable = self.buffer(texels, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder, &readable);
        self.queue.submit([encoder.finish()]);
        // Another test's poll may be the one that runs the callback.
        let (sender, mapped) = std::sync::mpsc::channel();
        readable.map_async(wgpu::MapMode::Read, .., move |result| sender.send(result).expect("the test waits"));
        self.device.poll(wgpu::PollType::wait_indefinitely()).expect("the device finishes");
        mapped.recv().expect("the callback runs").expect("the buffer maps");
        bytemuck::cast_slice(&readable.get_mapped_range(..).expect("the buffer is mapped")).to_vec()
    }
}

fn described(
    size: Size,
    format: TextureFormat,
    levels: usize,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.width, height: size.height, depth_or_array_layers: 1 },
        mip_level_count: levels as u32,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}
