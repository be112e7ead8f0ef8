// Applies a Posewire stage's feed to a character in Unity.
//
// NOT RUN IN UNITY. It is compiled with Mono against small stand-ins for Unity's classes, and run against the service.
//
// 1. Give the stage this character's rig, and Unity's axes:
//      curl -X PATCH -d '{"rig": "unity-chan", "space": "unity"}' http://127.0.0.1:8787/v1/stages/main
//    For another character, upload the file that you imported, and name that rig. For a GLB that UniVRM imported,
//    the space is "univrm". In PowerShell: '{"rig": "unity-chan", "space": "unity"}' | curl.exe -X PATCH -d "@-" URL
// 2. Add this script to the character's top object. It runs after the Animator, so its poses win, and before UniVRM.
using System;
using System.Collections.Generic;
using System.IO;
using System.Net;
using System.Text.RegularExpressions;
using System.Threading;
using UnityEngine;

public class PosewireFeed : MonoBehaviour
{
    public string service = "http://127.0.0.1:8787";
    public string stage = "main";
    [Tooltip("The service's view token, if it has one.")]
    public string token = "";

#pragma warning disable 649 // JsonUtility fills these in.
    [Serializable] class Node { public string name, humanoid; public int parent; public float[] rotation; }
    [Serializable] class Cast { public string space; public Node[] skeleton; public int[] animated; }
    [Serializable] class Offset { public int entry; public float[] value; }
    [Serializable] class Pose { public string rig; public float[] hips, rotations; public Offset[] translations, scales; }
    [Serializable] class Frame { public Pose[] poses; }
#pragma warning restore 649

    // Only the newest pose waits, so a slow game never falls behind the performer.
    readonly object gate = new object();
    string waitingCast, waitingPose;
    CancellationTokenSource stop;
    Bone[] bones;
    Transform[] byEntry;

    // A VRM 1.0 that is loaded at run time has a control rig, from which UniVRM overwrites every bone later in the
    // frame. So that rig gets the pose too, normalized: before * local * after.
    class Bone { public Transform raw, control; public Quaternion before, after; public bool isHips; }

    void OnEnable()
    {
        stop = new CancellationTokenSource();
        var stopped = stop.Token;
        new Thread(() => Listen(stopped)) { IsBackground = true }.Start();
    }

    void OnDisable() { stop.Cancel(); }

    void Listen(CancellationToken stopped)
    {
        string lastFault = null;
        do
        {
            try { Read(stopped); }
            catch (Exception fault)
            {
                if (stopped.IsCancellationRequested || fault.Message == lastFault) continue;
                Debug.LogWarning("Posewire: no feed from " + service + ". " + (lastFault = fault.Message));
            }
        } while (!stopped.WaitHandle.WaitOne(1000));
    }

    void Read(CancellationToken stopped)
    {
        var request = WebRequest.CreateHttp(service + "/v1/stages/" + stage + "/poses");
        // A status arrives every second, so a longer silence is a dead connection.
        request.ReadWriteTimeout = request.Timeout = 5000;
        if (token != "") request.Headers["Authorization"] = "Bearer " + token;
        using (stopped.Register(request.Abort))
        using (var response = request.GetResponse())
        using (var reader = new StreamReader(response.GetResponseStream()))
        {
            for (string line, kind = null; (line = reader.ReadLine()) != null;)
            {
                if (line.StartsWith("event: ", StringComparison.Ordinal)) kind = line.Substring(7);
                if (!line.StartsWith("data: ", StringComparison.Ordinal)) continue;
                lock (gate)
                {
                    if (kind == "cast") { waitingCast = line.Substring(6); waitingPose = null; }
                    if (kind == "pose") waitingPose = line.Substring(6);
                }
            }
        }
    }

    void LateUpdate()
    {
        string cast, frame;
        // The pose stays, since an Animator would otherwise show through between the sensor's frames.
        lock (gate) { cast = waitingCast; frame = waitingPose; waitingCast = null; }
        if (cast != null) FindBones(JsonUtility.FromJson<Cast>(cast));
        if (frame == null || bones == null) return;

        var pose = Array.Find(JsonUtility.FromJson<Frame>(WithOffsetArrays(frame)).poses, each => string.IsNullOrEmpty(each.rig));
        if (pose == null) return;
        // Only some rigs have these, such as one whose feet hang from the root.
        foreach (var offset in pose.translations ?? Array.Empty<Offset>())
        {
            if (byEntry[offset.entry] != null) byEntry[offset.entry].localPosition = VectorOf(offset.value);
        }
        foreach (var offset in pose.scales ?? Array.Empty<Offset>())
        {
            if (byEntry[offset.entry] != null) byEntry[offset.entry].localScale = VectorOf(offset.value);
        }
        for (int i = 0; i < bones.Length; i++)
        {
            var bone = bones[i];
            if (bone.raw == null) continue;
            bone.raw.localRotation = RotationAt(pose.rotations, 4 * i);
            if (bone.isHips) bone.raw.localPosition = VectorOf(pose.hips);
            if (bone.control == null) continue;
            bone.control.localRotation = bone.before * bone.raw.localRotation * bone.after;
            if (bone.isHips) bone.control.position = bone.raw.position;
        }
    }

    void FindBones(Cast cast)
    {
        bones = null;
        if (cast.space != "unity" && cast.space != "univrm")
        {
            Debug.LogWarning("Posewire: set the stage's \"space\" to \"unity\", or \"univrm\" for a GLB that UniVRM imported.");
            return;
        }
        // The control rig's bones may have the same names as the model's.
        var controlRig = transform.Find("Runtime Control Rig");
        var byName = new Dictionary<string, Transform>();
        foreach (var child in GetComponentsInChildren<Transform>())
        {
            if (controlRig == null || !child.IsChildOf(controlRig)) byName[child.name] = child;
        }
        byEntry = Array.ConvertAll(cast.skeleton, node => byName.TryGetValue(node.name, out var found) ? found : null);
        bones = Array.ConvertAll(cast.animated, entry =>
        {
            var node = cast.skeleton[entry];
            var bone = new Bone { isHips = node.humanoid == "hips" };
            if (!byName.TryGetValue(node.name, out bone.raw)) Debug.LogWarning("Posewire: no bone is named " + node.name + ".");
            if (controlRig != null && !string.IsNullOrEmpty(node.humanoid))
            {
                bone.control = GetComponent<Animator>().GetBoneTransform(UnityBone(node.humanoid));
            }
            bone.before = RestRotation(cast, node.parent);
            bone.after = Quaternion.Inverse(RestRotation(cast, entry));
            return bone;
        });
    }

    // JsonUtility reads no dictionaries, so {"7":[x,y,z]} becomes [{"entry":7,"value":[x,y,z]}].
    static string WithOffsetArrays(string frame)
    {
        return Regex.Replace(frame, @"(""(?:translations|scales)"":)\{([^}]*)\}", all =>
            all.Groups[1].Value + "[" +
            Regex.Replace(all.Groups[2].Value, @"""(\d+)"":(\[[^\]]*\])", @"{""entry"":$1,""value"":$2}") + "]");
    }

    static Vector3 VectorOf(float[] v) { return new Vector3(v[0], v[1], v[2]); }

    static Quaternion RotationAt(float[] q, int at) { return new Quaternion(q[at], q[at + 1], q[at + 2], q[at + 3]); }

    // Relative to the character's top object.
    static Quaternion RestRotation(Cast cast, int entry)
    {
        if (entry < 0) return Quaternion.identity;
        return RestRotation(cast, cast.skeleton[entry].parent) * RotationAt(cast.skeleton[entry].rotation, 0);
    }

    // Unity's thumb starts at "Proximal", and VRM 1.0's at "Metacarpal".
    static HumanBodyBones UnityBone(string humanoid)
    {
        var name = humanoid.Replace("ThumbProximal", "ThumbIntermediate").Replace("ThumbMetacarpal", "ThumbProximal");
        return (HumanBodyBones)Enum.Parse(typeof(HumanBodyBones), name, true);
    }
}
